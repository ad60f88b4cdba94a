package org.lotuspick.study.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.runs.Study;

class StudyTest {
  @ParameterizedTest
  @CsvSource({"CPU,CPU", "CUDA,AUTO", "AUTO,AUTO"})
  void evaluatesOnCpuOnlyIfRequested(String requestedDevice, String expectedDevice) {
    Study study =
        new Study(
            "",
            "",
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            Precision.FP32,
            new Device(requestedDevice));

    assertThat(TrialRunner.selectBackend(study).device()).isEqualTo(new Device(expectedDevice));
  }
}
