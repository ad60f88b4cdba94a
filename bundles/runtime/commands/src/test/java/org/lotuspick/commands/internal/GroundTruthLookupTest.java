package org.lotuspick.commands.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.testkit.TestParts;

final class GroundTruthLookupTest {
  private record SingleImageFormat(Path imageFile, List<Label> labels) implements DatasetFormat {
    @Override
    public boolean recognises(Path path) {
      return true;
    }

    @Override
    public Dataset read(Path path, Progress progress) {
      DatasetBuilder datasetBuilder = new DatasetBuilder(path);
      datasetBuilder.classIndex("pod", imageFile);
      datasetBuilder.add(
          Dataset.ALL,
          imageFile,
          8,
          8,
          labels.stream().map(label -> new DatasetBuilder.Entry(label, imageFile, 0)).toList());
      return datasetBuilder.build();
    }
  }

  @Test
  void prefersFormatWithLabelsOverEmptyFormat(@TempDir Path directory) throws IOException {
    Path imageFile = Files.createFile(directory.resolve("a.jpg"));
    Label podLabel = new Label(0, new Box(1, 1, 5, 5), null);
    TestParts registry =
        TestParts.of()
            .addPart(
                DatasetFormat.class, "labelme", new SingleImageFormat(imageFile, List.of(podLabel)))
            .addPart(DatasetFormat.class, "yolo", new SingleImageFormat(imageFile, List.of()));

    Frame frame = Frame.of(imageFile.toString(), Image.filled(8, 8, 0));

    assertThat(
            new GroundTruthLookup(registry, StandardCharsets.UTF_8, Progress.SILENT)
                .findGroundTruth(frame)
                .instances())
        .hasSize(1);
  }
}
