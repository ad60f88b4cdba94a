/// The attention of LPSS-YOLOv5. It is initialized to the identity unless the recipe sets
/// `identity: false`, as in the paper.
package org.lotuspick.cbam.internal;
