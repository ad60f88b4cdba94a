# MLP-YOLOv5 against its paper's external baselines. Pass their detections as --rival 'SSD=results.json'.
title: MLP-YOLOv5 and its rivals
seeds: [0, 1, 2]
variants:
  YOLOv5: yolov5s
  YOLOv8: yolov8s
  MLP-YOLOv5: mlp-yolov5
rivals:
  SSD:
  YOLOv3:
  YOLOv4:
  YOLOv7:
