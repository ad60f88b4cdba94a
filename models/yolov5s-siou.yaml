base: yolov5s
loss: {box: siou}
