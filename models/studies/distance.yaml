# Detection accuracy by camera distance, as in MLP-YOLOv5's paper. It needs images with depth, such as
# those of 'synth --out runs/pond --count 1000 --validation 200'.
title: Detection against camera distance
seeds: [0, 1, 2]
distances: [0.4, 0.7, 1.0, 1.3, 1.6, 1.9, 2.2]
variants:
  YOLOv5: yolov5s
  MLP-YOLOv5: mlp-yolov5
