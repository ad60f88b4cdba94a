base: yolov5n-seg
scale: [0.03, 0.33]
size: 64
backbone: {depths: [1, 1, 1, 1]}
head: {prototype-detail: 1, prototypes: 4, least-side: 4}
optimizer: sgd
train: {epochs: 6, batch: 1}
