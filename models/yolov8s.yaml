# YOLOv8s, which the papers compare with.
base: yolov5s
scale-family: yolov8
backbone: {stage: c2f, stem-kernel: 3, depths: [3, 6, 6, 3]}
neck: {fuse: c2f, reduce: false}
head: anchor-free
