package org.lotuspick.formats.internal.labelme;

import java.nio.file.Path;
import java.util.Optional;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.part.Part;
import org.lotuspick.formats.internal.files.AnnotationFormat;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ImagePathResolver;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.osgi.service.component.annotations.Component;

/// Reads and writes LabelMe's JSON files.
@Component
@Part(name = "labelme", summary = "LabelMe's JSON file for each image")
public final class LabelMeFormat extends AnnotationFormat implements DatasetFormat {
  static final String EXTENSION = ".json";

  /// The class name of a void region, which training and evaluation ignore.
  static final String VOID_CLASS_NAME = "__ignore__";

  @Override
  public boolean recognises(Path path) {
    return DirectoryScanner.containsMatchingFile(path, EXTENSION, LabelMeFormat::isLabelMeFile);
  }

  private static boolean isLabelMeFile(Path file) {
    return StreamingJsonReader.hasArrayProperty(file, "shapes", DirectoryScanner::hasSiblingImage);
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    ImagePathResolver imageResolver = new ImagePathResolver(importer.source);
    LabelMeReader reader = new LabelMeReader(imageResolver.getRoot(), importer);
    return new PerImageAnnotationDataset(imageResolver, importer, reader)
        .read(imageResolver.listFiles(importer.source, EXTENSION));
  }

  @Override
  public Optional<DatasetWriter> writer() {
    return Optional.of(new LabelMeWriter());
  }
}
