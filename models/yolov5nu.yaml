# YOLOv5 with YOLOv8's anchor-free head.
base: yolov5n
head: anchor-free
