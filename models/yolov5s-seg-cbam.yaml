# LPSS-YOLOv5 without its finer pyramid levels.
base: yolov5s-seg
attention: {use: cbam, at: ["backbone.*.down", "neck.*.reduce", "neck.*.down"]}
