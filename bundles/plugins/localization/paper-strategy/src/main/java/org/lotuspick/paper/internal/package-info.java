/// The three steps of the LPSS-YOLOv5 paper, exactly as published. They are the baseline that other
/// strategies are evaluated against.
package org.lotuspick.paper.internal;
