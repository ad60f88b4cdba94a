# MLP-YOLOv5 with its paper's attention initialization, optimizer and augmentation.
base: [mlp-yolov5, paper-training]
attention: {identity: false}
augment:
  blur: {}
  gaussian-noise: {}
  brightness: {}
