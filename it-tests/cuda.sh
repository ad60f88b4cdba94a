#!/bin/sh
# Loads a real CUDA build of libtorch through LOTUS_LIBTORCH and trains with it. It needs no GPU: the
# step runs on the CPU, with a mock in place of the NVIDIA driver.
#   cuda.sh [PYTHON_ENVIRONMENT]
# Without an argument, it assembles a wheel's layout from bytedeco's libtorch and conda-forge's CUDA
# libraries, which needs micromamba and 6 GB.
set -eu
libtorch=${1:+$(readlink -f "$1")}
. "$(dirname "$0")/common.sh"
unset LOTUS_LIBTORCH

assemble_environment() {
  packages=venv/lib/python3.12/site-packages
  mvn -q -B dependency:copy -DoutputDirectory=. -Dartifact=org.bytedeco:pytorch:2.7.1-1.5.12:jar:linux-x86_64-gpu
  mkdir -p $packages/torch/lib
  unzip -qj pytorch-*.jar '*.so*' -d $packages/torch/lib
  echo "__version__ = '2.7.1+cu129'" >$packages/torch/version.py
  CONDA_OVERRIDE_CUDA=12.9 micromamba create -qy -p "$temp_directory/cuda" -c conda-forge cuda-version=12.9 libcudnn=9 \
    libcublas cuda-cudart libcusparse libcufft libcurand cuda-cupti libcufile libopenblas
  for pair in cuda_runtime:cudart nvjitlink:nvJitLink cuda_nvrtc:nvrtc cuda_cupti:cupti cublas:cublas \
    cusparse:cusparse cufft:cufft curand:curand cufile:cufile cudnn:cudnn; do
    mkdir -p "$packages/nvidia/${pair%:*}/lib"
    ln -s "$temp_directory/cuda/lib/lib${pair#*:}"*.so* "$packages/nvidia/${pair%:*}/lib"
  done
  ln -s "$temp_directory/cuda/lib/libopenblas.so.0" $packages/torch/lib
  libtorch=$temp_directory/venv
}

expect_output() {
  expected=$1
  shift
  "$@" >output 2>&1 || true
  grep -q -e "$expected" output || fail_test "expected '$expected' from $*, and got: $(cat output)"
}

expect_failure() {
  expect_output "$@"
  shift
  if "$@" >/dev/null 2>&1; then fail_test "expected a nonzero exit status from: $*"; fi
}

run_train_step() {
  rm -rf run
  "$lotus" train lotus-seg --data dataset --size 128 --epochs 1 --precision fp32 --out run "$@"
}

read_loss() { tail -n 1 run/metrics.csv | cut -d , -f 4; }

[ -n "$libtorch" ] || assemble_environment
create_small_dataset
run_train_step >/dev/null 2>&1
expected_loss=$(read_loss)

# The dynamic linker's log shows which files the process loaded.
(
  export LOTUS_LIBTORCH="$libtorch" LOTUS_LIBTORCH_ALWAYS=1 LD_DEBUG=files LD_DEBUG_OUTPUT="$temp_directory/linker"
  run_train_step --device cpu
)
for library in "$libtorch.*libtorch_cuda.so" 'libcudnn.so.9' 'cu128.*libdjl_torch.so'; do
  grep -q "calling init: .*$library" linker.* || fail_test "$library was not loaded"
done
awk "BEGIN { exit !(($(read_loss) / $expected_loss - 1) ^ 2 < 1e-6) }" ||
  fail_test "the loss is $(read_loss), and $expected_loss with the bundled libtorch"

mkdir -p old/lib cpu/lib
touch old/lib/libtorch.so cpu/lib/libtorch.so
echo 2.5.1+cu124 >old/build-version
echo 2.7.1+cpu >cpu/build-version
export LOTUS_LIBTORCH
LOTUS_LIBTORCH=absent && expect_failure 'absent does not exist' run_train_step
LOTUS_LIBTORCH=old && expect_failure 'has version 2.5.1' run_train_step
LOTUS_LIBTORCH=cpu && expect_failure 'CPU-only build' run_train_step

# Two GPUs: compute capability 3.6, unsupported by CUDA 12 builds, and 8.6 (Ampere).
mkdir driver
cat >driver/mock.c <<'SOURCE'
#include <stdio.h>
int cuInit(int flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 12080; return 0; }
int cuDeviceGetCount(int *count) { *count = GPU_COUNT; return 0; }
int cuDeviceGet(int *device, int index) { *device = index; return 0; }
int cuDeviceGetName(char *name, int length, int device) { snprintf(name, length, "Mock %d", device); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = (size_t) 24 << 30; return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = attribute == 75 ? 3 + 5 * device : 6; return 0; }
SOURCE
export LD_LIBRARY_PATH="$temp_directory/driver"
LOTUS_LIBTORCH=$libtorch
cc -shared -fPIC -DGPU_COUNT=2 -o driver/libcuda.so.1 driver/mock.c
"$lotus" doctor
expect_output '"name":"Mock 1","computeCapability":8.6,"memoryMb":24576,"status":"usable"' "$lotus" doctor --json
expect_failure 'none for cuda:0' run_train_step --device cuda:0
# The mock cannot run kernels, so the error must come from libtorch's CUDA runtime.
expect_failure 'CUDA\|NVIDIA' run_train_step --device cuda:1
cat output

cc -shared -fPIC -DGPU_COUNT=1 -o driver/libcuda.so.1 driver/mock.c
expect_output 'no usable GPU, so training runs on the CPU: .*none for cuda:0' run_train_step
[ "$(read_loss)" = "$expected_loss" ] || fail_test "an unusable GPU did not leave the bundled libtorch in use"
echo passed
