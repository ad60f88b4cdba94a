# LPSS-YOLOv5 without CBAM: the adjusted feature layers alone.
base: yolov5s-seg
neck: {levels: [P2, P3, P4]}
head: {anchors: kmeans}
