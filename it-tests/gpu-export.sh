#!/bin/sh
# Writes the archive that src/test/python/gpu_replay.py replays on a machine without Java.
#   gpu-export.sh DATASET ARCHIVE [RECIPE [BATCH_SIZE]]
set -eu
data=$(readlink -f "$1")
archive=$(readlink -f "$2")
cd "$(dirname "$0")/.."
exec mvn -q -B -Dquick package -Dtest=GpuReplayExport -Dlotus.data="$data" -Dlotus.archive="$archive" \
  -Dlotus.recipe="${3:-yolov8n-seg}" -Dlotus.batch="${4:-16}"
