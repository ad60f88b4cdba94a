# The ablation of MLP-YOLOv5's paper: the baseline with each of five changes, and with all.
title: MLP-YOLOv5's five changes
seeds: [0, 1, 2]
variants:
  YOLOv5: yolov5s
  + MS: yolov5s-ms
  + C3-TR: yolov5s-c3tr
  + SA: yolov5s-sa
  + GSConv, VoV-GSCSP: yolov5s-slim
  + SIoU: yolov5s-siou
  MLP-YOLOv5: mlp-yolov5
