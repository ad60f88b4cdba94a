base: mlp-yolov5
attention: se
