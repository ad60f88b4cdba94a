base: mlp-yolov5
attention: cbam
