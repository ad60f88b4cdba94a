package org.lotuspick.training;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;

class TrainingDataTest {
  private static TrainingData createTriangleData(String directory, double apexX) {
    Label label = Label.of(0, Region.fromPolygon(10, 10, 30, 10, apexX, 40));
    Example example = new Example(Path.of(directory, "a.jpg"), 64, 48, List.of(label));
    return new TrainingData(List.of("pod"), List.of(example), List.of());
  }

  @Test
  void changesFingerprintWhenPolygonChangesWithinItsBox() {
    String storedFingerprint = createTriangleData("original", 20).computeFingerprint();

    assertThat(createTriangleData("moved", 20).computeFingerprint()).isEqualTo(storedFingerprint);
    assertThat(createTriangleData("original", 21).computeFingerprint())
        .isNotEqualTo(storedFingerprint);
  }

  /// Stored runs can be resumed only while these fingerprints are unchanged.
  @Test
  void matchesStoredFingerprints() {
    assertThat(createTriangleData("original", 20).computeFingerprint())
        .isEqualTo("e171584f407a5f61");
  }
}
