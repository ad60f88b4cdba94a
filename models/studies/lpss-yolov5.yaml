# The 2 x 2 ablation of LPSS-YOLOv5's paper: CBAM, the adjusted feature layers (levels P2 to P4), and both.
title: LPSS-YOLOv5's two changes
seeds: [0, 1, 2]
variants:
  YOLOv5-seg: yolov5s-seg
  + CBAM: yolov5s-seg-cbam
  + AFL: yolov5s-seg-afl
  LPSS-YOLOv5: lpss-yolov5
