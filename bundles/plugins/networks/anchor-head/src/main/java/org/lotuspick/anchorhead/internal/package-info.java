/// YOLOv5's head: each cell predicts three boxes relative to anchor boxes. Strides, anchors and
/// loss weights are derived from its input levels.
package org.lotuspick.anchorhead.internal;
