# The recommended segmentation model: YOLOv5n's backbone and neck, with masks fine enough for thin stalks.
base: yolov5n-seg
head: {prototype-detail: 1, prototype-width: 128, prototypes: 16, least-side: 16, expected-iou: true}
loss: {mask: bce-dice}
train: {epochs: 50, batch: 8}
augment:
  mosaic: {focus: 0.8}
  affine: {degrees: 10}
  hsv: {hue: 0.01, saturation: 0.2, value: 0.3}
