# The bundled model: lotus-seg with a higher mask loss weight, and less augmentation because every scene is new.
base: lotus-seg
loss: {gains: {mask: 0.1}}
train: {epochs: 5, warmup-epochs: 0.1}
augment:
  mosaic: {until: 1, focus: 0}
  affine: {scale: 0.25, degrees: 0}
