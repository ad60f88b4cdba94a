package org.lotuspick.torch.internal;

import java.util.Optional;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.GpuReport;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Opens sessions on libtorch, which is loaded lazily for the first session.
@Component
@Part(name = "torch", summary = "Training and inference on libtorch")
@EngineCapabilities(training = true, cpuPriority = 10, gpuPriority = 10)
public final class TorchEngine implements Engine {
  private final ScriptCache scriptCache = new ScriptCache();

  @Override
  public EngineSession open(Precision precision) {
    ExecutionConfig config = ExecutionConfig.forCpu(precision);
    return new TorchSession(LibtorchLoader.createManager(ai.djl.Device.cpu()), config, scriptCache);
  }

  @Override
  public Engine withDevice(Device device) {
    if (!device.requiresGpu() && !GpuSetup.isConfigured()) {
      return this;
    }
    Optional<Gpu> gpu = GpuSetup.getCurrent().selectGpu(device);
    return gpu.isPresent() ? new GpuEngine(gpu.get(), scriptCache) : this;
  }

  @Override
  public Optional<GpuReport> inspectGpus() {
    return Optional.of(GpuSetup.getCurrent().report());
  }

  private record GpuEngine(Gpu gpu, ScriptCache scriptCache) implements Engine {
    @Override
    public EngineSession open(Precision precision) {
      ExecutionConfig config = ExecutionConfig.forGpu(precision, gpu.computeCapability());
      return new TorchSession(
          LibtorchLoader.createManager(ai.djl.Device.gpu(gpu.index())), config, scriptCache);
    }

    @Override
    public Optional<Gpu> getGpu() {
      return Optional.of(gpu);
    }
  }
}
