base: [yolo11n-seg, yolo26n]
head: {prototype-fusion: true}
