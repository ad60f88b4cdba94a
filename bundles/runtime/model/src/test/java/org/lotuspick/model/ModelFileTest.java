package org.lotuspick.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;

class ModelFileTest {
  @TempDir Path directory;

  private static Model createModel() {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor weight =
        graphBuilder.apply(new Op.Variable("w", List.of(4, 3, 1, 1), Op.Variable.Kind.WEIGHT));
    Tensor rows =
        graphBuilder
            .addInput(
                InferenceIoNames.IMAGE,
                ShapeInference.DYNAMIC,
                3,
                ShapeInference.DYNAMIC,
                ShapeInference.DYNAMIC)
            .apply(new Op.Conv(32, 0, 1), weight)
            .permute(0, 2, 3, 1)
            .flatten(0, 2);
    graphBuilder.addOutput(InferenceIoNames.BOXES, rows);
    graphBuilder.addOutput(InferenceIoNames.SCORES, rows.column(0).sigmoid());
    HostTensor values =
        new HostTensor(
            List.of(4, 3, 1, 1), new float[] {0.1f, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1e-30f});
    return new Model(
        new Model.ModelMetadata("test", Map.of("scale", "n"), List.of("莲蓬"), 64, 32),
        graphBuilder.build(),
        Map.of("w", values));
  }

  @Test
  void roundTripsModel() {
    Path file = directory.resolve("model.lotus");
    ModelFile.writeModel(file, createModel());

    assertThat(ModelFile.readModel(file)).usingRecursiveComparison().isEqualTo(createModel());
  }

  @Test
  void roundTripsTrainingImages() {
    Path file = directory.resolve("model.lotus");
    byte[] fingerprint = new byte[TrainingImages.FINGERPRINT_BYTES];
    new Random(1).nextBytes(fingerprint);
    Model model =
        createModel().withTrainingImages(TrainingImages.NONE.addFingerprints(List.of(fingerprint)));
    ModelFile.writeModel(file, model);

    assertThat(ModelFile.readModel(file)).usingRecursiveComparison().isEqualTo(model);
  }

  @Test
  void rejectsNewerFormatVersion() {
    Path file = directory.resolve("future.lotus");
    TensorArchive.write(file, new TensorArchive.Format("model", 99), Map.of(), "weights", Map.of());

    assertThatThrownBy(() -> ModelFile.readModel(file))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("format 99 needs a newer LotusPick");
  }

  @Test
  void rejectsCorruptFileOrReadsItUnchanged() throws IOException {
    Path file = directory.resolve("model.lotus");
    ModelFile.writeModel(file, createModel());
    byte[] originalBytes = Files.readAllBytes(file);
    Random random = new Random(1);
    int rejectedCount = 0;
    for (int i = 0; i < 150; i++) {
      byte[] corruptBytes = originalBytes.clone();
      corruptBytes[random.nextInt(originalBytes.length)] = (byte) random.nextInt();
      Files.write(
          file,
          i % 10 == 0
              ? Arrays.copyOf(corruptBytes, random.nextInt(originalBytes.length))
              : corruptBytes);
      try {
        assertThat(ModelFile.readModel(file)).usingRecursiveComparison().isEqualTo(createModel());
      } catch (BadInputException e) {
        assertThat(e.getMessage()).startsWith(file.toString()).doesNotContain("\n");
        rejectedCount++;
      }
    }
    assertThat(rejectedCount).isGreaterThan(75);
  }

  @Property(tries = 50, seed = "1")
  void encodesTensorsLosslessly(@ForAll float[] values) {
    HostTensor hostTensor = new HostTensor(List.of(values.length), values);

    assertThat(Safetensors.decode(Safetensors.encode(Map.of("a", hostTensor))).get("a").values())
        .isEqualTo(values);
  }
}
