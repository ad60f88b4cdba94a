# The lightweight detector for lotus pods: all five of its paper's changes.
base: [yolov5s-ms, yolov5s-c3tr, yolov5s-slim, yolov5s-siou]
attention: {use: sa, at: [neck.p2.up, neck.p3.down, neck.p4.down]}
