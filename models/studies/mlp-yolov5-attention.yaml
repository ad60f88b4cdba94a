# Four attention modules at the same three sites of MLP-YOLOv5.
title: Attention in MLP-YOLOv5
seeds: [0, 1, 2]
variants:
  SE: mlp-yolov5-se
  CBAM: mlp-yolov5-cbam
  CA: mlp-yolov5-ca
  SA: mlp-yolov5
