# YOLOv5s with both papers' hyperparameters. List it after another base to apply them to that one.
base: yolov5s
optimizer: {use: sgd, rate: 0.01, momentum: 0.937, decay: 5e-4}
loss: {mask: bce, cells: paper, sparse: false}
train: {epochs: 200, batch: 16, nominal-batch: 64, warmup-bias-rate: 0.1}
augment:
  mosaic: {until: 1}
