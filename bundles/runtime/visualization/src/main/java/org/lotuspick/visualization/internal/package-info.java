/// Result visualization. [ImageVisualizer] selects the overlays, and [OverlayCanvas] renders them.
package org.lotuspick.visualization.internal;
