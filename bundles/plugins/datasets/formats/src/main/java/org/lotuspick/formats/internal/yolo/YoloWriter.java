package org.lotuspick.formats.internal.yolo;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.KeyholePolygon;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.StreamingJsonReader;

/// Writes `images` and `labels` for each split, with `data.yaml`, and the `classes.txt` that
/// LabelImg reads. In an existing dataset, the classes keep their existing class ids.
final class YoloWriter implements DatasetWriter {
  private static final int DECIMAL_PLACES = 8;
  private static final double DECIMAL_SCALE = 1e8;

  @Override
  public String photoFolder(String split) {
    return split.equals(Dataset.ALL) ? "images" : split + "/images";
  }

  @Override
  public void write(Dataset dataset, DatasetOutput output) {
    Optional<YoloDatasetConfig> existingConfig =
        Optional.of(output.folder())
            .filter(_ -> !output.isFresh())
            .flatMap(YoloConfigLocator::findConfigFile)
            .map(file -> YoloDatasetConfig.of(file, output.getExistingEncoding()));
    int[] classIds = IntStream.range(0, dataset.classes().size()).toArray();
    existingConfig.ifPresent(
        config -> Arrays.setAll(classIds, i -> getClassId(config, dataset.classes().get(i))));
    YoloLabelIndex labelIndex = new YoloLabelIndex(_ -> {});
    Set<Path> labelDirectories = new LinkedHashSet<>();
    for (Example example : dataset.split(Dataset.ALL)) {
      Path image = example.image();
      Path file =
          labelIndex
              .matchLabelFile(image)
              .orElseGet(() -> YoloLabelIndex.resolveNewLabelFile(image, output.folder()));
      output.write(file, formatRows(example, classIds, output));
      labelDirectories.add(DirectoryScanner.getDirectory(file));
    }
    if (output.isFresh()) {
      output.write(output.folder().resolve("data.yaml"), formatDataYaml(dataset));
    }
    if (output.isForCorrection() && existingConfig.isEmpty()) {
      String classListText = String.join("\n", dataset.classes()) + "\n";
      labelDirectories.forEach(
          directory -> output.write(directory.resolve("classes.txt"), classListText));
    }
  }

  private static int getClassId(YoloDatasetConfig config, String name) {
    int classId = ClassNames.findIndex(config.names(), name);
    if (classId < 0) {
      throw new BadInputException(
          "%s has no class '%s'; add it at the end, or write into another directory"
              .formatted(config.file(), name));
    }
    return classId;
  }

  private String formatDataYaml(Dataset dataset) {
    StringBuilder yaml = new StringBuilder();
    Set<String> splits = dataset.splits().keySet();
    for (String split : splits) {
      boolean isTrainingFallback = split.equals(Dataset.ALL) && !splits.contains(Dataset.TRAINING);
      String key = isTrainingFallback ? Dataset.TRAINING : quoteIfNeeded(split);
      yaml.append("%s: %s\n".formatted(key, quoteIfNeeded(photoFolder(split))));
    }
    if (splits.equals(Set.of(Dataset.ALL))) {
      yaml.append("# Other tools require both splits; LotusPick splits these images itself.\n");
      yaml.append(
          "val: %s\n%s: true\n".formatted(photoFolder(Dataset.ALL), YoloDatasetConfig.UNSPLIT_KEY));
    }
    String names = StreamingJsonReader.MAPPER.writeValueAsString(dataset.classes());
    return yaml + "nc: %s\nnames: %s\n".formatted(dataset.classes().size(), names);
  }

  /// A JSON string is also a valid YAML string.
  private static String quoteIfNeeded(String text) {
    return text.matches("[a-z][-a-z/]*")
        ? text
        : StreamingJsonReader.MAPPER.writeValueAsString(text);
  }

  private static String formatRows(Example example, int[] classIds, DatasetOutput output) {
    StringBuilder rows = new StringBuilder();
    for (Label label : example.marks()) {
      if (label.kind() == Label.Kind.CROWD || label.kind() == Label.Kind.VOID) {
        output.lose("crowds and void regions, skipped");
        continue;
      }
      if (label.kind() == Label.Kind.DIFFICULT) {
        output.lose("difficult objects, written as ordinary ones");
      }
      Box box = label.box();
      double[] values =
          label.region() == null
              ? new double[] {box.centre().x(), box.centre().y(), box.width(), box.height()}
              : KeyholePolygon.of(label.region(), example.width(), example.height());
      rows.append(classIds[label.classIndex()]);
      for (int i = 0; i < values.length; i++) {
        int dimension = i % 2 == 0 ? example.width() : example.height();
        rows.append(' ').append(formatNormalizedCoordinate(values[i], dimension));
      }
      rows.append('\n');
    }
    return rows.toString();
  }

  /// Never parses back below `pixels`: rasterization rounds half up, and vertices are often at .5.
  private static String formatNormalizedCoordinate(double pixels, int dimension) {
    long scaledValue = Math.round(pixels / dimension * DECIMAL_SCALE);
    scaledValue += scaledValue / DECIMAL_SCALE * dimension < pixels ? 1 : 0;
    return BigDecimal.valueOf(scaledValue, DECIMAL_PLACES).stripTrailingZeros().toPlainString();
  }
}
