base: yolo11n
backbone: {pool-activation: false, pool-residual: true}
neck: {fuse: c3k2-deep, p5-fuse: c3k2-psa}
head: {bins: 1, nms-free: true}
