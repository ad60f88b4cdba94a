base: yolov5s
scale: n
