package org.lotuspick.formats.internal.voc;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
import org.lotuspick.formats.internal.files.XmlFileParser;
import org.osgi.service.component.annotations.Component;

/// Reads and writes Pascal VOC's XML files.
@Component
@Part(name = "voc", summary = "Pascal VOC's XML file for each image, as LabelImg writes it")
public final class VocFormat extends AnnotationFormat implements DatasetFormat {
  static final String EXTENSION = ".xml";
  static final String ROOT_ELEMENT_NAME = "annotation";

  @Override
  public boolean recognises(Path path) {
    return DirectoryScanner.containsMatchingFile(path, EXTENSION, VocFormat::isVocFile)
        || Files.isDirectory(path.resolve(VocMasks.OBJECT_DIRECTORY));
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    Path path = importer.source;
    ImagePathResolver imageResolver = new ImagePathResolver(path);
    List<Path> files = imageResolver.listFiles(path, EXTENSION);
    if (files.isEmpty()) {
      // CVAT's "Segmentation mask" export has the same layout without the XML files.
      files = imageResolver.listFiles(path.resolve(VocMasks.OBJECT_DIRECTORY), ".png");
    }
    VocReader reader = new VocReader(imageResolver, importer);
    return new PerImageAnnotationDataset(imageResolver, importer, reader).read(files);
  }

  private static boolean isVocFile(Path file) {
    return XmlFileParser.findRootName(file)
        .map(ROOT_ELEMENT_NAME::equals)
        .orElseGet(() -> DirectoryScanner.hasSiblingImage(file));
  }

  @Override
  public Optional<DatasetWriter> writer() {
    return Optional.of(new VocWriter());
  }
}
