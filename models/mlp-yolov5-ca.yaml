base: mlp-yolov5
attention: ca
