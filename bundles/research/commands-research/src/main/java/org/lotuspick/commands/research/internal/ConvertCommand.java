package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.Map;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.data.DatasetStatistics;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.FileLocks;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "convert",
    summary = "Copy a dataset into another format",
    example = "convert images --to yolo --out images-yolo")
public final class ConvertCommand implements Command {
  private final PluginRegistry registry;
  private final DatasetLoader datasetLoader;
  private final FileLocks locks;

  @Parameters(paramLabel = "PATH", description = "The dataset directory or file.")
  private Path datasetPath = Path.of("");

  @Option(
      names = "--to",
      paramLabel = "FORMAT",
      required = true,
      description = "A name that 'parts dataset-format' lists: coco, labelme, voc or yolo.")
  private String format = "";

  @Option(
      names = "--out",
      paramLabel = "DIR",
      required = true,
      description = "A new or empty directory.")
  private Path outputDirectory = Path.of("");

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();

  /// The summary of the converted dataset.
  ///
  /// @param instances the number of source instances by class
  /// @param lost the number of annotations that `format` cannot represent, by kind
  public record ConvertResult(
      String folder,
      String format,
      int images,
      Map<String, Integer> instances,
      Map<String, Integer> lost)
      implements Printable {
    @Override
    public String text() {
      int objectCount = DatasetStatistics.sumCounts(instances);
      StringBuilder text =
          new StringBuilder(
              "%s: %d images with %d objects, as %s"
                  .formatted(folder, images, objectCount, format));
      lost.forEach((annotationKind, annotationCount) ->
          text.append(
              "\n%s cannot hold %s: %d".formatted(format, annotationKind, annotationCount)));
      return text.toString();
    }
  }

  @Activate
  public ConvertCommand(
      @Reference PluginRegistry registry,
      @Reference DatasetLoader datasetLoader,
      @Reference FileLocks locks) {
    this.locks = locks;
    this.registry = registry;
    this.datasetLoader = datasetLoader;
  }

  @Override
  public ConvertResult run(Invocation invocation) {
    Path absoluteOutput = outputDirectory.toAbsolutePath().normalize();
    if (absoluteOutput.startsWith(datasetPath.toAbsolutePath().normalize())) {
      throw new BadInputException(
          "%s is inside the dataset %s; choose an --out outside it"
              .formatted(outputDirectory, datasetPath));
    }
    return StagingDirectory.writeAtomically(
        locks::tryLock,
        outputDirectory,
        directory -> convertDataset(directory, invocation.progress()));
  }

  private ConvertResult convertDataset(Path directory, Progress progress) {
    DatasetOutput output = DatasetOutput.forCopy(directory);
    try (Lease<DatasetFormat> formatLease = registry.acquireLease(DatasetFormat.class, format)) {
      DatasetWriter writer = DatasetWriter.of(formatLease.part(), format);
      Dataset dataset = dataOptions.openDataset(datasetLoader, datasetPath, Map.of(), progress);
      output.copy(dataset, writer, progress);
      var statistics = DatasetStatistics.of(dataset.classes(), dataset.split(Dataset.ALL));
      return new ConvertResult(
          outputDirectory.toString(),
          format,
          statistics.images(),
          statistics.instances(),
          output.losses());
    }
  }
}
