base: yolov5s
head: {masks: true}
