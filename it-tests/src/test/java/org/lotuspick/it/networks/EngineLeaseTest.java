package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.testkit.TestParts;

final class EngineLeaseTest {
  @Test
  void holdsEngineLeaseUntilSessionCloses() {
    TestParts registry = TestParts.of().addPart(Engine.class, "torch", ModelFixtures.ENGINE);
    Image image = Image.filled(64, 64, 128);
    try (Detector detector =
        new DefaultDetectorFactory(registry)
            .open(
                ModelFixtures.buildTinyModel("yolov5n-seg").toModel(),
                DetectorSettings.PREDICTION_DEFAULTS)) {
      assertThat(registry.getOpenLeaseCount()).isOne();

      registry.removePart(Engine.class, "torch");
      assertThatThrownBy(() -> detector.detect(image)).isInstanceOf(PluginNotFoundException.class);
      assertThat(registry.getOpenLeaseCount()).isZero();

      registry.addPart(Engine.class, "torch", ModelFixtures.ENGINE);
      detector.detect(image);
      assertThat(registry.getOpenLeaseCount()).isOne();
    }
    assertThat(registry.getOpenLeaseCount()).isZero();
  }
}
