/// Parameter-free attention, which therefore cannot be initialized to the identity.
package org.lotuspick.simam.internal;
