package org.lotuspick.training.internal;

import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.support.Concurrency;

/// The services that a job depends on.
///
/// @param engine on the job's device
record TrainingServices(
    PluginRegistry pluginRegistry,
    Engine engine,
    ModelBuilder modelBuilder,
    DetectorFactory detectorFactory) {
  TrainingServices withEngine(Engine newEngine) {
    return new TrainingServices(pluginRegistry, newEngine, modelBuilder, detectorFactory);
  }

  /// `cpu` or `cuda:N`.
  Device getDevice() {
    return engine.getGpu().map(Gpu::toDevice).orElse(Device.CPU);
  }

  /// The number of data loader threads. With a GPU they get all cores but the one that drives it;
  /// on the CPU they compete with the network, which consumes images slowly.
  int countWorkers() {
    int threadCount = Concurrency.getThreadCount();
    return engine.getGpu().isPresent()
        ? Math.max(1, threadCount - 1)
        : Math.ceilDiv(threadCount, 4);
  }
}
