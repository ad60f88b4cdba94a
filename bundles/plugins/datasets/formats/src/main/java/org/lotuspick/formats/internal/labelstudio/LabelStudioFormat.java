package org.lotuspick.formats.internal.labelstudio;

import java.nio.file.Path;
import java.util.List;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.part.Part;
import org.lotuspick.formats.internal.files.AnnotationFormat;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.AnnotationParseException;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.osgi.service.component.annotations.Component;

/// Reads Label Studio's exports "JSON" and "JSON-MIN".
@Component
@Part(name = "label-studio", summary = "Label Studio's JSON or JSON-MIN export")
public final class LabelStudioFormat extends AnnotationFormat implements DatasetFormat {
  private static final String EXTENSION = ".json";

  @Override
  public boolean recognises(Path path) {
    return DirectoryScanner.containsMatchingFile(path, EXTENSION, LabelStudioFormat::isExport);
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    ListedImageImporter imageImporter = new ListedImageImporter(importer);
    long imageCount = imageImporter.imageResolver.streamImages().count();
    int[] taskCount = {0};
    // An export's file name contains its date; the latest export takes precedence.
    imageImporter.readFiles(
        imageImporter.listFiles(EXTENSION, LabelStudioFormat::isExport).reversed(),
        (file, split) ->
            StreamingJsonReader.readArray(
                file,
                importer.encoding,
                (task, line) -> {
                  new TaskReader(task, file, line, importer).addTo(imageImporter, split);
                  long doneCount = Math.min(++taskCount[0], imageCount);
                  importer.progress.advance("reading labels", doneCount, imageCount, "");
                }));
    importer.progress.advance("reading labels", imageCount, imageCount, "");
    return PerImageAnnotationDataset.sortClasses(importer.builder.build(), List.of());
  }

  private static boolean isExport(Path file) {
    try {
      return StreamingJsonReader.matchesFirstItem(file, TaskReader::isTask);
    } catch (AnnotationParseException _) {
      return DirectoryScanner.getNormalizedName(file).startsWith("project-");
    }
  }
}
