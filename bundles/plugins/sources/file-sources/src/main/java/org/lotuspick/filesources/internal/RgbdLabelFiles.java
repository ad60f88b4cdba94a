package org.lotuspick.filesources.internal;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.KeyholePolygon;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;

/// `data.yaml` and `labels/NAME.txt`: a YOLO dataset, which the `yolo` part reads.
final class RgbdLabelFiles {
  private static final String FORMAT_NAME = "yolo";

  private final List<String> classNames;
  private final Map<Path, Example> examplesByImage = new HashMap<>();
  private final Map<Path, DatasetIssue> errorsByFile = new HashMap<>();

  private RgbdLabelFiles(Dataset dataset) {
    classNames = dataset.classes();
    dataset
        .split(Dataset.ALL)
        .forEach(example -> examplesByImage.put(normalizePath(example.image()), example));
    dataset.problems().stream()
        .filter(issue -> issue.severity() == DatasetIssue.Severity.ERROR)
        .forEach(issue -> errorsByFile.putIfAbsent(normalizePath(issue.file()), issue));
  }

  /// Empty if the directory has no `data.yaml`, or the distribution lacks the `yolo` format.
  static Optional<RgbdLabelFiles> read(RgbdDirectoryLayout layout, PluginRegistry registry) {
    if (!Files.exists(layout.getDatasetConfigFile())
        || !registry.listNames(DatasetFormat.class).contains(FORMAT_NAME)) {
      return Optional.empty();
    }
    Function<DatasetFormat, Dataset> reader =
        format -> format.read(layout.getDatasetConfigFile(), Progress.SILENT);
    return Optional.of(
        new RgbdLabelFiles(registry.withPart(DatasetFormat.class, FORMAT_NAME, reader)));
  }

  /// Returns an image's labels as ground truth without pairs; empty if `data.yaml` excludes it.
  Optional<GroundTruth> findGroundTruth(Path imageFile, Path labelFile) {
    DatasetIssue error = errorsByFile.get(normalizePath(labelFile));
    if (error != null) {
      throw new BadInputException(error.formatMessage());
    }
    return Optional.ofNullable(examplesByImage.get(normalizePath(imageFile)))
        .map(example -> GroundTruth.of(example, classNames));
  }

  static void writeClassNames(RgbdDirectoryLayout layout, List<String> classNames) {
    // Other tools require both splits; `undivided` makes them one. JSON arrays are valid YAML.
    AtomicFile.write(
        layout.getDatasetConfigFile(),
        "train: images\nval: images\nundivided: true\nnames: %s\n"
            .formatted(JsonFiles.MAPPER.writeValueAsString(classNames)));
  }

  static void writeLabels(Path file, GroundTruth groundTruth, Image image) {
    StringBuilder rows = new StringBuilder();
    for (Instance instance : groundTruth.instances()) {
      Box box = instance.box();
      double[] coordinates =
          instance.mask() == null
              ? new double[] {box.centre().x(), box.centre().y(), box.width(), box.height()}
              : KeyholePolygon.of(instance.mask());
      if (coordinates.length > 0) {
        rows.append(groundTruth.classes().indexOf(instance.className()));
        for (int i = 0; i < coordinates.length; i++) {
          double normalizedValue = coordinates[i] / (i % 2 == 0 ? image.width() : image.height());
          rows.append(' ')
              .append(BigDecimal.valueOf(Math.round(normalizedValue * 1e6), 6).toPlainString());
        }
        rows.append('\n');
      }
    }
    AtomicFile.write(file, rows.toString());
  }

  private static Path normalizePath(Path file) {
    return file.toAbsolutePath().normalize();
  }
}
