/// The IoU family of box losses. Each is vectorized over tensors of boxes.
package org.lotuspick.boxlosses.internal;
