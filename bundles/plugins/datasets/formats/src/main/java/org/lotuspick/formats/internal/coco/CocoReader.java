package org.lotuspick.formats.internal.coco;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.TextFileReader;

/// Merges COCO files into one dataset. Classes are matched by name, since each file has its own
/// ids.
final class CocoReader {
  private final ListedImageImporter imageImporter;
  private final AnnotationImporter importer;

  private final Map<Path, Dataset.Ids> cocoIdsByImage = new HashMap<>();

  CocoReader(ListedImageImporter imageImporter, AnnotationImporter importer) {
    this.imageImporter = imageImporter;
    this.importer = importer;
  }

  void readAnnotationFile(Path file, String split) {
    CocoFile cocoFile = new CocoFile(file, importer);
    Map<Long, String> classNamesById = cocoFile.getClassNamesByNumericId();
    Map<Path, ImageAnnotations> annotationsByImage = new TreeMap<>();
    for (var entry : cocoFile.getImagesById().entrySet()) {
      ImageAnnotations imageAnnotations = entry.getValue();
      Path image =
          imageImporter
              .findImage(file, imageAnnotations.line(), imageAnnotations.imagePath(), split)
              .orElse(null);
      if (image != null) {
        annotationsByImage.merge(image, imageAnnotations, this::mergeAnnotations);
        CocoFile.parseNumericId(entry.getKey())
            .ifPresent(
                id -> cocoIdsByImage.putIfAbsent(image, new Dataset.Ids(id, classNamesById)));
      }
    }
    int doneCount = 0;
    for (var entry : annotationsByImage.entrySet()) {
      ImageAnnotations imageAnnotations = entry.getValue();
      imageImporter.addImage(
          file,
          imageAnnotations.line(),
          split,
          entry.getKey(),
          size -> cocoFile.toUpright(imageAnnotations, size));
      importer.progress.advance("checking images", ++doneCount, annotationsByImage.size(), "");
    }
  }

  Dataset build() {
    Dataset dataset = importer.builder.build();
    return new Dataset(
        dataset.source(), dataset.classes(), dataset.splits(), dataset.problems(), cocoIdsByImage);
  }

  /// Label Studio lists an image once per annotator.
  private ImageAnnotations mergeAnnotations(
      ImageAnnotations firstAnnotations, ImageAnnotations secondAnnotations) {
    if (!firstAnnotations.annotations().isEmpty() && !secondAnnotations.annotations().isEmpty()) {
      String message =
          "%s is listed twice, and the labels of both entries are used"
              .formatted(TextFileReader.abbreviateText(secondAnnotations.imagePath()));
      importer.reportWarning(
          "images with several annotations",
          secondAnnotations.file(),
          secondAnnotations.line(),
          message);
    }
    firstAnnotations.annotations().addAll(secondAnnotations.annotations());
    return firstAnnotations;
  }
}
