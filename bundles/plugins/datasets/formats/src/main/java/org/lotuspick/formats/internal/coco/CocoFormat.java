package org.lotuspick.formats.internal.coco;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.api.part.Part;
import org.lotuspick.formats.internal.files.AnnotationFormat;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.lotuspick.imaging.ImageCodec;
import org.osgi.service.component.annotations.Component;

/// Reads and writes COCO's JSON files.
@Component
@Part(name = "coco", summary = "COCO's JSON, with boxes, polygons or RLE masks")
public final class CocoFormat extends AnnotationFormat implements DatasetFormat {
  private static final String EXTENSION = ".json";

  /// Files of the COCO benchmark and CVAT for other tasks, stored next to the instance files.
  private static final Pattern OTHER_TASK_FILE_NAME =
      Pattern.compile("(captions|person_keypoints|stuff|panoptic|image_info)_.*");

  @Override
  public boolean recognises(Path path) {
    return DirectoryScanner.containsMatchingFile(path, EXTENSION, CocoFormat::isCocoFile);
  }

  @Override
  protected Dataset read(AnnotationImporter importer) {
    ListedImageImporter imageImporter = new ListedImageImporter(importer);
    Predicate<Path> isOtherTask =
        file ->
            Files.isDirectory(importer.source)
                && OTHER_TASK_FILE_NAME.matcher(DirectoryScanner.getNormalizedName(file)).matches();
    List<Path> files =
        new ArrayList<>(
            imageImporter.listFiles(EXTENSION, isOtherTask.negate().and(CocoFormat::isCocoFile)));
    // Split files come first, so a file of all images adds only the images that they omit.
    files.sort(Comparator.comparing(file -> imageImporter.findSplit(file).equals(Dataset.ALL)));
    CocoReader reader = new CocoReader(imageImporter, importer);
    imageImporter.readFiles(files, reader::readAnnotationFile);
    return reader.build();
  }

  @Override
  public Optional<DatasetWriter> writer() {
    return Optional.of(new CocoWriter());
  }

  /// An empty or corrupt file with a COCO file name counts, so no split is dropped silently.
  private static boolean isCocoFile(Path file) {
    boolean hasCocoFileName =
        ListedImageImporter.NON_SPLIT_WORDS.matcher(DirectoryScanner.getNormalizedName(file)).find()
            || SplitNames.of(ImageCodec.getFileStem(file)).isPresent();
    return StreamingJsonReader.hasArrayProperty(
            file, "images", _ -> hasCocoFileName && !DirectoryScanner.hasSiblingImage(file))
        && StreamingJsonReader.hasArrayProperty(file, "categories", _ -> true);
  }
}
