base: yolov8s
scale: n
scale-family: yolo11
backbone:
  stage: c3k2
  last-stage: c3k2-deep
  last-stage-count: 2
  depths: [2, 2, 2, 2]
  wide-stages: true
  context: c2psa
neck: {fuse: c3k2, p5-fuse: c3k2-deep, depth: 2, residual: true}
head: {depthwise: true}
