package org.lotuspick.formats.internal.cvat;

import java.nio.file.Path;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.part.Part;
import org.lotuspick.formats.internal.files.AnnotationFormat;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.XmlFileParser;
import org.osgi.service.component.annotations.Component;

/// Reads the exports "CVAT for images 1.1" and "CVAT for video 1.1".
@Component
@Part(name = "cvat", summary = "CVAT's annotations.xml, for images or for video")
public final class CvatFormat extends AnnotationFormat implements DatasetFormat {
  private static final String EXTENSION = ".xml";
  private static final String ROOT_ELEMENT_NAME = "annotations";

  @Override
  public boolean recognises(Path path) {
    return DirectoryScanner.containsMatchingFile(path, EXTENSION, CvatFormat::isCvatFile);
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    ListedImageImporter imageImporter = new ListedImageImporter(importer);
    imageImporter.readFiles(
        imageImporter.listFiles(EXTENSION, CvatFormat::isCvatFile),
        (file, split) -> new CvatFile(file, split, importer).addTo(imageImporter));
    return importer.builder.build();
  }

  private static boolean isCvatFile(Path file) {
    return XmlFileParser.findRootName(file)
        .map(ROOT_ELEMENT_NAME::equals)
        .orElseGet(
            () -> DirectoryScanner.getNormalizedName(file).equals(ROOT_ELEMENT_NAME + EXTENSION));
  }
}
