package org.lotuspick.commands.internal;

import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.PluginRegistry;

/// Finds a frame's ground truth: in the frame itself, or in the dataset that contains its image.
final class GroundTruthLookup {
  /// The number of directories searched, from `DATASET/valid/images` up to `DATASET`.
  private static final int MAX_SEARCH_DEPTH = 3;

  private final PluginRegistry registry;
  private final Charset encoding;
  private final Progress progress;
  private final Map<Path, Example> examplesByImage = new HashMap<>();
  private List<String> classNames = List.of();

  GroundTruthLookup(PluginRegistry registry, Charset encoding, Progress progress) {
    this.encoding = encoding;
    this.registry = registry;
    this.progress = progress;
  }

  GroundTruth findGroundTruth(Frame frame) {
    if (frame.truth() != null) {
      return frame.truth();
    }
    Path imageFile = normalizePath(Path.of(frame.name()));
    Path directory = Files.isRegularFile(imageFile) ? imageFile.getParent() : null;
    for (int ancestorLevel = 0;
        ancestorLevel < MAX_SEARCH_DEPTH
            && directory != null
            && !examplesByImage.containsKey(imageFile);
        ancestorLevel++) {
      loadDataset(directory);
      directory = directory.getParent();
    }
    Example example = examplesByImage.get(imageFile);
    if (example == null) {
      throw new BadInputException(
          frame.name()
              + ": --from-labels needs labels, but the image is not in a dataset of an installed format");
    }
    return GroundTruth.of(example, classNames);
  }

  /// If several formats match, uses the one with the most labeled images, as training does.
  private void loadDataset(Path directory) {
    Function<DatasetFormat, Stream<Dataset>> reader =
        format ->
            format.recognises(directory)
                ? Stream.of(format.read(directory, encoding, progress))
                : Stream.empty();
    registry.listNames(DatasetFormat.class).reversed().stream()
        .flatMap(formatName -> registry.withPart(DatasetFormat.class, formatName, reader))
        .max(Comparator.comparingLong(GroundTruthLookup::countLabeledImages))
        .ifPresent(this::indexDataset);
  }

  private static long countLabeledImages(Dataset dataset) {
    return dataset.split(Dataset.ALL).stream()
        .filter(example -> !example.marks().isEmpty())
        .count();
  }

  private void indexDataset(Dataset dataset) {
    dataset.problems().stream()
        .filter(issue -> issue.severity() == DatasetIssue.Severity.ERROR)
        .forEach(issue -> progress.note(issue.formatMessage()));
    classNames = dataset.classes();
    examplesByImage.clear();
    dataset
        .split(Dataset.ALL)
        .forEach(example -> examplesByImage.put(normalizePath(example.image()), example));
  }

  private static Path normalizePath(Path file) {
    return file.toAbsolutePath().normalize();
  }
}
