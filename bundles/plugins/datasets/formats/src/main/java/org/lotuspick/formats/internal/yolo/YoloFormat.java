package org.lotuspick.formats.internal.yolo;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.part.Part;
import org.lotuspick.formats.internal.files.AnnotationFormat;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.imaging.ImageCodec;
import org.osgi.service.component.annotations.Component;

/// Reads YOLO datasets.
@Component
@Part(
    name = "yolo",
    summary = "YOLO text labels, as boxes or polygons, with data.yaml or classes.txt")
public final class YoloFormat extends AnnotationFormat implements DatasetFormat {
  @Override
  public boolean recognises(Path path) {
    return YoloConfigLocator.isYaml(path)
        || (Files.isDirectory(path) && YoloConfigLocator.findConfigFile(path).isPresent());
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    YoloDatasetConfig config = YoloDatasetConfig.of(importer.source, importer.encoding);
    YoloLabelIndex labelIndex = new YoloLabelIndex(importer.builder::report);
    ClassListResolver classLists = new ClassListResolver(config, importer);
    YoloLabelReader reader = new YoloLabelReader(importer);
    Map<String, List<Path>> splits = new YoloSplitResolver(config, importer).resolveSplits();
    long imageCount = splits.values().stream().mapToLong(List::size).sum();
    long doneCount = 0;
    for (var split : splits.entrySet()) {
      for (Path image : split.getValue()) {
        Optional<Path> labelFile = labelIndex.matchLabelFile(image);
        ImageCodec.addToDataset(
            importer.builder,
            List.of(split.getKey()),
            image,
            size ->
                labelFile
                    .map(file -> reader.read(file, classLists.getClassIndexes(file, image), size))
                    .orElse(List.of()));
        importer.progress.advance("reading labels", ++doneCount, imageCount, "");
      }
    }
    labelIndex.reportUnmatchedFiles();
    classLists.reportAmbiguities();
    return importer.builder.build();
  }

  @Override
  public Optional<DatasetWriter> writer() {
    return Optional.of(new YoloWriter());
  }
}
