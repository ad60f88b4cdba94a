base: yolov5s
attention: {use: sa, at: [neck.p3.up, neck.p4.down, neck.p5.down]}
