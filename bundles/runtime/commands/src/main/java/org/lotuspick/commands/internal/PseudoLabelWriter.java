package org.lotuspick.commands.internal;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageFiles;
import org.lotuspick.support.geometry.PolygonSimplifier;

/// Collects a model's detections, and writes them as pseudo-labels for manual correction.
final class PseudoLabelWriter implements AutoCloseable {
  private final Lease<DatasetFormat> formatLease;
  private final String formatName;
  private final DatasetWriter writer;
  private final Path sourceDirectory;
  private final DatasetOutput output;

  /// The images that were initially in the output directory, keyed by path without extension.
  private final Map<String, List<Path>> imagesByStem;

  private final Progress progress;
  private final DatasetBuilder datasetBuilder;

  /// @param outputDirectory receives copies of the images with their labels; null to label them in
  ///   place
  PseudoLabelWriter(
      PluginRegistry registry,
      String formatName,
      Path source,
      @Nullable Path outputDirectory,
      Charset encoding,
      List<String> classNames,
      Progress progress) {
    Path absoluteSource = source.toAbsolutePath().normalize();
    if (outputDirectory == null
        && !Files.isDirectory(absoluteSource)
        && !ImageCodec.isImage(absoluteSource)) {
      throw new BadInputException(
          "--save needs --out for a source whose frames are not image files");
    }
    this.sourceDirectory =
        Files.isDirectory(absoluteSource) ? absoluteSource : absoluteSource.resolveSibling("");
    this.output =
        DatasetOutput.forCorrection(
            outputDirectory == null ? this.sourceDirectory : outputDirectory, encoding);
    this.formatName = formatName;
    this.writer =
        registry.withPart(
            DatasetFormat.class, formatName, part -> DatasetWriter.of(part, formatName));
    this.imagesByStem =
        !Files.isDirectory(output.folder()) || !writer.hasLabelFilePerImage()
            ? Map.of()
            : ImageFiles.list(output.folder(), _ -> false).images().stream()
                .sorted()
                .collect(Collectors.groupingBy(PseudoLabelWriter::getStemKey));
    if (isInPlace()) {
      requireDistinctStems(absoluteSource);
    } else if (output.folder().startsWith(absoluteSource) && !output.isFresh()) {
      progress.note("the images in --out %s are skipped".formatted(outputDirectory));
    }
    this.formatLease = registry.acquireLease(DatasetFormat.class, formatName);
    this.progress = progress;
    this.datasetBuilder = new DatasetBuilder(source);
    classNames.forEach(name -> datasetBuilder.classIndex(name, source));
  }

  /// Whether a frame is a copy that an earlier run left in an output directory inside the source.
  boolean isOutputCopy(Frame frame) {
    return !isInPlace()
        && new File(frame.name()).isFile()
        && Path.of(frame.name()).toAbsolutePath().normalize().startsWith(output.folder());
  }

  void addFrame(Frame frame, List<Instance> instances) {
    Path imageFile = storeImage(frame);
    List<DatasetBuilder.Entry> entries =
        instances.stream()
            .map(instance -> new DatasetBuilder.Entry(createLabel(instance), imageFile, 0))
            .toList();
    datasetBuilder.add(
        Dataset.ALL, imageFile, frame.colour().width(), frame.colour().height(), entries);
  }

  /// Writes the labels, even after a corrupt image or Ctrl-C has ended the run.
  @Override
  public void close() {
    try (formatLease) {
      Dataset dataset = datasetBuilder.build();
      if (dataset.splits().isEmpty()) {
        return;
      }
      writer.write(dataset, output);
      progress.note(
          "%s files written to %s: %d".formatted(formatName, output.folder(), output.written()));
      if (!output.kept().isEmpty()) {
        progress.note(
            "existing label files not overwritten: %d, such as %s"
                .formatted(output.kept().size(), output.kept().getFirst()));
      }
      output
          .losses()
          .forEach((feature, occurrenceCount) ->
              progress.note(
                  "%s cannot hold %s: %d".formatted(formatName, feature, occurrenceCount)));
    }
  }

  private boolean isInPlace() {
    return sourceDirectory.startsWith(output.folder());
  }

  private void requireDistinctStems(Path input) {
    for (List<Path> images : imagesByStem.values()) {
      if (images.size() > 1 && images.stream().anyMatch(image -> image.startsWith(input))) {
        throw new BadInputException(
            "%s and %s would share one %s label file; rename one, or give --out a new directory"
                .formatted(images.get(0), images.get(1), formatName));
      }
    }
  }

  /// If an earlier run wrote `a.jpg`, `a.png` becomes `a-png.png` to get a separate label file.
  private Path addImage(Path file, byte[] bytes) {
    String fileName = String.valueOf(file.getFileName());
    String extension = fileName.substring(fileName.lastIndexOf('.') + 1);
    boolean hasStemCollision =
        !imagesByStem.getOrDefault(getStemKey(file), List.of(file)).contains(file);
    return output.addPhoto(
        hasStemCollision
            ? file.resolveSibling("%s-%s.%2$s".formatted(ImageCodec.getFileStem(file), extension))
            : file,
        bytes);
  }

  private static String getStemKey(Path image) {
    return ClassNames.toKey(image.resolveSibling(ImageCodec.getFileStem(image)).toString());
  }

  private Label createLabel(Instance instance) {
    int classIndex = datasetBuilder.classIndex(instance.className(), sourceDirectory);
    Mask mask = instance.mask();
    Label polygonLabel =
        mask == null ? null : Label.of(classIndex, PolygonSimplifier.simplifyMask(mask));
    return polygonLabel != null && polygonLabel.area() > 0
        ? polygonLabel
        : new Label(classIndex, instance.box(), null);
  }

  /// Returns the frame's file if it is in the output directory, or else a copy written there.
  private Path storeImage(Frame frame) {
    Path imageDirectory = output.folder().resolve(writer.photoFolder(Dataset.ALL));
    Path file = Path.of(frame.name()).toAbsolutePath().normalize();
    if (!ImageCodec.isImage(file) || !Files.isRegularFile(file)) {
      return addImage(
          imageDirectory.resolve(ImageOutputDirectory.getFileStem(frame) + ".jpg"),
          ImageCodec.encode(frame.colour(), "jpg"));
    }
    if (file.startsWith(output.folder()) && isInPlace()) {
      return file;
    }
    Path relativePath =
        file.startsWith(sourceDirectory)
            ? sourceDirectory.relativize(file)
            : requireNonNull(file.getFileName());
    return addImage(imageDirectory.resolve(relativePath), DatasetOutput.read(file));
  }
}
