# Each variant after the first ablates one of lotus-seg's changes to YOLOv5n-seg.
title: What each part of lotus-seg gives
recipe: lotus-seg
seeds: [0, 1, 2]
variants:
  lotus-seg:
  coarse prototypes: {set: {head.prototype-detail: 0}}
  wide prototypes: {set: {head.prototype-width: 256, head.prototypes: 32}}
  tight boxes: {set: {head.least-side: 0}}
  no expected IoU: {set: {head.expected-iou: false}}
  no dice: {set: {loss.mask: bce}}
  no focus: {set: {augment.mosaic.focus: 0}}
  no turns: {set: {augment.affine.degrees: 0}}
  strong colours: {set: {augment.hsv: {hue: 0.015, saturation: 0.7, value: 0.4}}}
