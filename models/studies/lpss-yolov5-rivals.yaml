# LPSS-YOLOv5 against its paper's external baselines. Pass their detections as --rival 'YOLACT=results.json'.
title: LPSS-YOLOv5 and its rivals
seeds: [0, 1, 2]
variants:
  YOLOv5-seg: yolov5s-seg
  LPSS-YOLOv5: lpss-yolov5
rivals:
  Mask R-CNN:
  YOLACT:
