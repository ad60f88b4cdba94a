base: yolov5s-seg
scale: n
