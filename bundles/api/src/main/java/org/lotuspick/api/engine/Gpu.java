package org.lotuspick.api.engine;

/// A GPU as the CUDA driver reports it.
///
/// @param index the CUDA device index, which counts only what `CUDA_VISIBLE_DEVICES` exposes
/// @param computeCapability such as 86 for 8.6
public record Gpu(int index, String name, int computeCapability, long memoryBytes) {
  /// The device that selects this GPU.
  public Device toDevice() {
    return Device.ofGpu(index);
  }

  @Override
  public String toString() {
    return "%s (%s, compute capability %s, %d GB)"
        .formatted(toDevice(), name, computeCapability / 10.0, Math.round(memoryBytes / 0x1p30));
  }
}
