/// Batched and tiled inference, NMS and mask decoding.
package org.lotuspick.prediction.internal;
