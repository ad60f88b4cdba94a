base: yolo11n
head: {masks: true, prototype-upsampling: transposed}
