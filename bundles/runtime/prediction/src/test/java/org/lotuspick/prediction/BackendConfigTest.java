package org.lotuspick.prediction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.testkit.TestParts;

final class BackendConfigTest {
  private static class FakeEngine implements Engine {
    boolean isLoadable = true;
    int probeCount;

    @Override
    public EngineSession open(Precision precision) {
      throw new AssertionError("selection must not open a session");
    }

    @Override
    public boolean isAvailable() {
      probeCount++;
      return isLoadable;
    }
  }

  @EngineCapabilities(cpuPriority = 3, bf16 = false)
  private static final class FastEngine extends FakeEngine {}

  @EngineCapabilities(cpuPriority = 2, int8 = true)
  private static final class Int8Engine extends FakeEngine {}

  @EngineCapabilities(cpuPriority = 1, gpuPriority = 1)
  private static final class GpuEngine extends FakeEngine {
    @Override
    public Engine withDevice(Device device) {
      return device.requiresGpu() ? this : new FakeEngine();
    }

    @Override
    public Optional<Gpu> getGpu() {
      return Optional.of(new Gpu(0, "fake", 90, 1));
    }
  }

  @EngineCapabilities(gpuPriority = 2)
  private static final class UnusableGpuEngine extends FakeEngine {
    @Override
    public Engine withDevice(Device device) {
      throw new DeviceUnavailableException("a CPU-only build");
    }
  }

  private final FakeEngine fastEngine = new FastEngine();
  private final FakeEngine gpuEngine = new GpuEngine();
  private final TestParts registry =
      TestParts.of()
          .addPart(Engine.class, "bare", new FakeEngine())
          .addPart(Engine.class, "gpu", gpuEngine)
          .addPart(Engine.class, "int8", new Int8Engine())
          .addPart(Engine.class, "fast", fastEngine);

  private String resolveName(String engineName, Device device) {
    return new BackendConfig(engineName, device, Precision.AUTO).resolveEngineName(registry, false);
  }

  @Test
  void selectsAvailableEngineWithHighestPriorityWithoutProbingOthers() {
    assertThat(resolveName("auto", Device.AUTO)).isEqualTo("fast");
    fastEngine.isLoadable = false;
    assertThat(resolveName("auto", Device.AUTO)).isEqualTo("int8");
    assertThat(gpuEngine.probeCount).isZero();
  }

  @Test
  void prefersInt8EngineForQuantizedModel() {
    assertThat(BackendConfig.AUTO.resolveEngineName(registry, true)).isEqualTo("int8");
  }

  @Test
  void prefersEngineThatSupportsRequestedBf16() {
    assertThat(
            new BackendConfig("auto", Device.CPU, Precision.BF16)
                .resolveEngineName(registry, false))
        .isEqualTo("int8");
  }

  @Test
  void reportsUnusableGpuEngineOnlyIfNoOtherIsUsable() {
    registry.addPart(Engine.class, "unusable", new UnusableGpuEngine());
    assertThat(resolveName("auto", Device.CUDA)).isEqualTo("gpu");

    registry.removePart(Engine.class, "gpu");
    assertThatThrownBy(() -> resolveName("auto", Device.CUDA)).hasMessage("a CPU-only build");
  }

  @Test
  void requiresGpuEngineForCuda() {
    assertThat(resolveName("auto", Device.CUDA)).isEqualTo("gpu");
    registry.removePart(Engine.class, "gpu");
    assertThatThrownBy(() -> resolveName("auto", Device.CUDA))
        .hasMessageContaining("--device cuda");
  }

  @Test
  void selectsEngineWithoutCapabilitiesOnlyByName() {
    List.of("gpu", "int8", "fast").forEach(name -> registry.removePart(Engine.class, name));
    assertThat(resolveName("bare", Device.AUTO)).isEqualTo("bare");
    assertThatThrownBy(() -> resolveName("auto", Device.AUTO)).hasMessageContaining("no engine");
  }
}
