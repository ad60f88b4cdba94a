base: yolov8s
scale: n
head: {masks: true, prototype-upsampling: transposed}
