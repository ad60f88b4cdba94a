/// Attention along rows and columns. It is initialized to the identity.
package org.lotuspick.ca.internal;
