package org.lotuspick.onnxruntime.internal;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Part;
import org.lotuspick.support.CudaDriver;
import org.osgi.service.component.annotations.Component;

/// Opens sessions on ONNX Runtime, which is loaded on first use.
@Component
@Part(name = OnnxRuntimeEngine.NAME, summary = "Inference on ONNX Runtime, also of ONNX files")
@EngineCapabilities(cpuPriority = 50, gpuPriority = 5, bf16 = false)
public final class OnnxRuntimeEngine implements Engine {
  static final String NAME = "onnxruntime";

  private final @Nullable Gpu gpu;

  public OnnxRuntimeEngine() {
    gpu = null;
  }

  private OnnxRuntimeEngine(Gpu gpu) {
    this.gpu = gpu;
  }

  @Override
  public EngineSession open(Precision precision) {
    if (precision == Precision.BF16) {
      throw new BadInputException(
          "the onnxruntime engine does not support bf16; use --precision fp32");
    }
    return new OnnxRuntimeSession(OrtLibrary.loadEnvironment(), gpu);
  }

  @Override
  public Engine withDevice(Device device) {
    if (device.equals(Device.CPU)) {
      return this;
    }
    if (!OrtLibrary.hasCudaProvider()) {
      if (device.requiresGpu()) {
        throw new DeviceUnavailableException(
            "--device %s: this package has ONNX Runtime's CPU build; build it with -Ponnxruntime,onnxruntime-gpu, or use --device cpu"
                .formatted(device));
      }
      return this;
    }
    try {
      return new OnnxRuntimeEngine(selectGpu(device));
    } catch (DeviceUnavailableException e) {
      if (device.requiresGpu()) {
        throw e.withLocation("--device " + device);
      }
      return this;
    }
  }

  @Override
  public boolean isAvailable() {
    try {
      OrtLibrary.loadEnvironment();
      return true;
    } catch (BadInputException _) {
      return false;
    }
  }

  @Override
  public Optional<Gpu> getGpu() {
    return Optional.ofNullable(gpu);
  }

  private static Gpu selectGpu(Device device) {
    CudaDriver driver = CudaDriver.queryDriver();
    Gpu selectedGpu =
        driver.gpus().stream()
            .filter(candidate -> candidate.index() == device.findGpuIndex().orElse(0))
            .findFirst()
            .orElseThrow(() ->
                new DeviceUnavailableException(
                    Objects.requireNonNullElse(
                        driver.errorMessage(),
                        "no such GPU; the CUDA driver lists " + driver.gpus())));
    OrtLibrary.loadEnvironment();
    try (var options = new OrtSession.SessionOptions()) {
      options.addCUDA(selectedGpu.index());
      return selectedGpu;
    } catch (OrtException e) {
      throw new DeviceUnavailableException(
          "ONNX Runtime's CUDA provider does not load; install CUDA and cuDNN (%s)"
              .formatted(OrtGraph.formatError(e)),
          e);
    }
  }
}
