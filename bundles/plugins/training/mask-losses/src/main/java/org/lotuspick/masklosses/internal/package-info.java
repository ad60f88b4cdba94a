/// Mask losses. They read only the prototype cells inside each target's box.
package org.lotuspick.masklosses.internal;
