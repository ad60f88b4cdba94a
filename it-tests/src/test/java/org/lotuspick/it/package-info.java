/// Tests of the distributions. [Product] runs one command, and [Shell] keeps a container open.
package org.lotuspick.it;
