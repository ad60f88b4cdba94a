# YOLOv5s with the multi-scale levels of MLP-YOLOv5.
base: yolov5s
neck: {levels: [P2, P3, P4]}
head: {anchors: kmeans}
