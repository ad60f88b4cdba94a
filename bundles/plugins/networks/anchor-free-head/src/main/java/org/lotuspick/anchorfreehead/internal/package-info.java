/// The head of YOLOv8, YOLO11 and YOLO26. Each cell predicts its distance to each edge of a box,
/// and targets are assigned to the cells whose predictions align best with them.
package org.lotuspick.anchorfreehead.internal;
