package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Part;
import org.lotuspick.dnnl.DnnlLibrary;
import org.lotuspick.support.Concurrency;
import org.osgi.service.component.annotations.Component;

/// Opens sessions on oneDNN, which is loaded on first use.
@Component
@Part(name = "onednn", summary = "Fastest inference on the CPU, in fp32, bf16 or int8")
@EngineCapabilities(cpuPriority = 100, int8 = true)
public final class OneDnnEngine implements Engine {
  private @Nullable DnnlLibrary library;

  @Override
  public EngineSession open(Precision precision) {
    if (!isAvailable()) {
      throw new DeviceUnavailableException(
          "oneDNN does not load on this system; use another --engine");
    }
    DnnlLibrary loadedLibrary = requireNonNull(library);
    if (precision == Precision.BF16 && !loadedLibrary.hasBf16()) {
      throw new DeviceUnavailableException(
          "this CPU has no bf16 instructions; use --precision fp32");
    }
    boolean usesBf16 = loadedLibrary.hasBf16() && precision != Precision.FP32;
    int threadCount = Concurrency.getThreadCount();
    return new OneDnnSession(
        new ExecutionContext(
            loadedLibrary, threadCount, usesBf16 ? TensorEncoding.BF16 : TensorEncoding.F32));
  }

  @Override
  public synchronized boolean isAvailable() {
    if (library == null) {
      library = DnnlLibrary.load().orElse(null);
    }
    return library != null;
  }
}
