# The papers' baseline detector, and the base of every other recipe.
scale: s
size: 640
backbone: {use: csp-darknet}
neck: {use: pan, levels: [P3, P4, P5]}
head: {use: anchor}
attention: {use: none}
loss: {box: ciou, mask: bce}
optimizer: {use: muon}
train: {epochs: 200, batch: 16}
augment:
  mosaic: {until: 0.9}
  affine: {scale: 0.5, translate: 0.1}
  hsv: {hue: 0.015, saturation: 0.7, value: 0.4}
  flip: {chance: 0.5}
