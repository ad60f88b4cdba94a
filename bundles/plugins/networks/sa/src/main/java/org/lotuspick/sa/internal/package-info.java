/// The attention of MLP-YOLOv5. It is initialized to the identity unless the recipe sets `identity:
/// false`, as in the paper.
package org.lotuspick.sa.internal;
