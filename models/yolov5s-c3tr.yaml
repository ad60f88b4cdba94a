base: yolov5s
backbone: {last-stage: c3-tr}
