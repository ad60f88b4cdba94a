version: 1
source: rgbd
model: quantized.lotus
strategy: robust
calibration: calibration.json
