# LPSS-YOLOv5 with its paper's attention initialization, optimizer and augmentation.
base: [lpss-yolov5, paper-training]
attention: {identity: false}
optimizer: {momentum: 0.9}
augment:
  flip: null
  some-of: {}
