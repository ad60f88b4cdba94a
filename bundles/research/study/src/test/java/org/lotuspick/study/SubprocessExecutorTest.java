package org.lotuspick.study;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Gpu;

class SubprocessExecutorTest {
  private static final Device GPU_0 = Device.ofGpu(0);
  private static final Device GPU_2 = Device.ofGpu(2);
  private static final SubprocessExecutor TWO_GPU_EXECUTOR =
      new SubprocessExecutor(
          3, List.of(new Gpu(0, "A", 86, 1), new Gpu(2, "B", 89, 1)), Progress.SILENT);

  @Test
  void selectsLeastLoadedGpu() {
    assertThat(TWO_GPU_EXECUTOR.selectDevice(Device.AUTO, List.of())).isEqualTo(GPU_0);
    assertThat(TWO_GPU_EXECUTOR.selectDevice(Device.CUDA, List.of(GPU_0))).isEqualTo(GPU_2);
    assertThat(TWO_GPU_EXECUTOR.selectDevice(Device.AUTO, List.of(GPU_2, GPU_0, GPU_2)))
        .isEqualTo(GPU_0);
  }

  @Test
  void preservesExplicitDevice() {
    assertThat(TWO_GPU_EXECUTOR.selectDevice(Device.CPU, List.of())).isEqualTo(Device.CPU);
    assertThat(TWO_GPU_EXECUTOR.selectDevice(GPU_2, List.of(GPU_2))).isEqualTo(GPU_2);
    assertThat(
            new SubprocessExecutor(2, List.of(), Progress.SILENT)
                .selectDevice(Device.AUTO, List.of()))
        .isEqualTo(Device.AUTO);
  }
}
