# The instance segmentation model for lotus pods and stalks: levels P2 to P4, and CBAM.
base: [yolov5s-seg-afl, yolov5s-seg-cbam]
