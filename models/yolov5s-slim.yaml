base: yolov5s
neck: {conv: gsconv, fuse: vov-gscsp}
