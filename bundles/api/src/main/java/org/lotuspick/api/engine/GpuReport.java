package org.lotuspick.api.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Which GPUs an engine can use, and why it cannot use the others.
///
/// @param driver a description of the CUDA driver
/// @param library a description of the native library that the engine loads
/// @param errorMessage the cause and the remedy if no GPU is usable; null if one is, or if the
///   machine has no GPU and none is configured
public record GpuReport(
    String driver, String library, List<GpuUsability> gpus, @Nullable String errorMessage) {
  /// The usability of one GPU.
  ///
  /// @param errorMessage the cause and the remedy; null if the GPU is usable
  public record GpuUsability(Gpu gpu, @Nullable String errorMessage) {}

  /// The GPUs without an error, in index order.
  public List<Gpu> listUsableGpus() {
    return gpus.stream()
        .filter(entry -> entry.errorMessage == null)
        .map(GpuUsability::gpu)
        .toList();
  }
}
