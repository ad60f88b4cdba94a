# The robot's configuration: bin/lotus robot start --config robot.yaml
# Paths are relative to this file's directory. docs/configuration.md lists every key.
version: 1

source: realsense
model: best.lotus          # Required: the bundled model was trained only on simulated scenes.
strategy: robust
# device: cpu              # Default: a GPU, with the torch engine and LOTUS_LIBTORCH.
# fruit: [ripe]            # Default: every class but the stalk.

# A hand-eye calibration gives targets in the base frame. A camera on the arm also needs the flange's poses.
# calibration: hand-eye.json
# poses: {use: "ws://localhost:9090", topic: /tool_pose}

sinks:
  rosbridge: {url: "ws://localhost:9090"}
  # jsonl: {file: /var/lib/lotuspick/targets.jsonl}
  # page: {port: 8377}
