package org.lotuspick.formats.internal.coco;

import static org.lotuspick.formats.internal.files.JsonValues.toText;
import static org.lotuspick.formats.internal.files.TextFileReader.abbreviateText;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.formats.internal.coco.CocoAnnotation.CrowdFlag;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.lotuspick.imaging.ImageSize;
import tools.jackson.databind.JsonNode;

/// The `categories`, `images` and `annotations` of one COCO file, in any order.
final class CocoFile {
  private record Category(String name, String supercategory, int line) {}

  private final Path file;
  private final AnnotationImporter importer;
  private final SequencedMap<String, Category> categories = new LinkedHashMap<>();
  private final SequencedMap<String, ImageAnnotations> imagesById = new LinkedHashMap<>();
  private final List<CocoAnnotation> annotations = new ArrayList<>();
  private boolean isFromLabelStudio;

  /// Parses `file` and registers its classes with `importer`.
  ///
  /// @throws AnnotationParseException if it cannot be parsed
  CocoFile(Path file, AnnotationImporter importer) {
    this.file = file;
    this.importer = importer;
    StreamingJsonReader.read(file, importer.encoding, this::readProperty);
    declareClasses();
    assignAnnotationsToImages();
  }

  private void readProperty(String key, StreamingJsonReader value) {
    switch (key) {
      case "categories" -> readEntries(value, "category", this::addCategory);
      case "images" -> readEntries(value, "image", this::addImage);
      case "annotations" ->
          readEntries(
              value,
              "annotation",
              (entry, line) -> annotations.add(CocoAnnotation.of(entry, line)));
      case "info" ->
          isFromLabelStudio = toText(value.readTree().path("contributor")).equals("Label Studio");
      default -> {}
    }
  }

  SequencedMap<String, ImageAnnotations> getImagesById() {
    return imagesById;
  }

  /// Maps an entry's annotations to the upright image `size`. Label Studio stores the size before
  /// EXIF rotation and scales its upright polygons by that size; its boxes need no correction.
  ImageAnnotations toUpright(ImageAnnotations entry, ImageSize size) {
    if (!isFromLabelStudio || !entry.size().equals(size.transpose())) {
      return entry;
    }
    List<NamedAnnotation> labels = new ArrayList<>();
    for (NamedAnnotation annotation : entry.annotations()) {
      Label shape = annotation.shape();
      boolean isPolygon = shape.region() != null && !shape.region().isTraced();
      labels.add(
          isPolygon
              ? annotation.withShape(shape.transform(entry.size().createScale(size)))
              : annotation);
    }
    return new ImageAnnotations(file, entry.line(), entry.imagePath(), size, labels);
  }

  /// The category names by id, for the ids that are integers.
  Map<Long, String> getClassNamesByNumericId() {
    Map<Long, String> names = new HashMap<>();
    categories.forEach((id, category) ->
        parseNumericId(id).ifPresent(numericId -> names.put(numericId, category.name())));
    return names;
  }

  static Optional<Long> parseNumericId(String id) {
    return id.matches("-?\\d{1,18}") ? Optional.of(Long.parseLong(id)) : Optional.empty();
  }

  /// Most files are a single line, so error messages also name the entry's type and id.
  private void readEntries(
      StreamingJsonReader array, String entryType, ObjIntConsumer<JsonNode> entryReader) {
    array.forEachItem((entry, line) -> {
      Supplier<String> prefix =
          () -> "%s %s: ".formatted(entryType, abbreviateText(toText(entry.path("id"))));
      importer.runAndReportErrors(file, line, prefix, () -> entryReader.accept(entry, line));
    });
  }

  private void addCategory(JsonNode entry, int line) {
    var category =
        new Category(toText(entry.path("name")), toText(entry.path("supercategory")), line);
    Category existingCategory = categories.computeIfAbsent(toText(entry.path("id")), _ -> category);
    requireSameName(existingCategory.name(), category.name());
  }

  private void addImage(JsonNode entry, int line) {
    String name = toText(entry.path("file_name"));
    ImageSize size = JsonValues.parseSize(entry, "width", "height");
    var image = new ImageAnnotations(file, line, name, size, new ArrayList<>());
    requireSameName(
        imagesById.computeIfAbsent(toText(entry.path("id")), _ -> image).imagePath(), name);
  }

  private static void requireSameName(String existingName, String name) {
    if (!existingName.equals(name)) {
      throw new BadInputException(
          "'%s' and '%s' have the same id"
              .formatted(abbreviateText(existingName), abbreviateText(name)));
    }
  }

  /// Roboflow adds a root supercategory, which is not a class.
  private void declareClasses() {
    Set<String> usedCategoryIds =
        annotations.stream().map(CocoAnnotation::categoryId).collect(Collectors.toSet());
    Map<String, Long> childCounts =
        categories.values().stream()
            .filter(category -> !category.supercategory().equals(category.name()))
            .collect(Collectors.groupingBy(Category::supercategory, Collectors.counting()));
    categories.forEach((id, category) -> {
      if (usedCategoryIds.contains(id) || !childCounts.containsKey(category.name())) {
        importer.runAndReportErrors(
            file,
            category.line(),
            () -> "category %s: ".formatted(id),
            () -> importer.registerClass(category.name(), file));
      }
    });
  }

  private void assignAnnotationsToImages() {
    // If every annotation is an RLE crowd, the exporting tool sets iscrowd on all RLE masks.
    boolean allAreRleCrowds =
        annotations.stream()
            .allMatch(entry -> entry.isRle() && entry.crowdFlag() != CrowdFlag.UNSET);
    int overriddenCrowdCount = 0;
    for (CocoAnnotation entry : annotations) {
      boolean isCrowd =
          switch (entry.crowdFlag()) {
            case UNSET, SET_BY_CVAT -> false;
            case UNCONFIRMED -> !allAreRleCrowds;
            case CONFIRMED -> true;
          };
      overriddenCrowdCount += entry.crowdFlag() != CrowdFlag.UNSET && !isCrowd ? 1 : 0;
      Label shape = isCrowd ? entry.shape().as(Label.Kind.CROWD) : entry.shape();
      importer.runAndReportErrors(file, entry.line(), () -> addAnnotation(entry, shape));
    }
    if (overriddenCrowdCount > 0) {
      String message =
          "masks that are treated as single objects, since their tool sets iscrowd on every RLE mask: "
              + overriddenCrowdCount;
      importer.reportWarning(
          "files whose masks are taken as objects despite iscrowd", file, 0, message);
    }
  }

  private void addAnnotation(CocoAnnotation entry, Label shape) {
    ImageAnnotations imageAnnotations = imagesById.get(entry.imageId());
    Category category = categories.get(entry.categoryId());
    if (imageAnnotations == null) {
      String message = "no image has the id '%s'".formatted(abbreviateText(entry.imageId()));
      importer.reportWarning("annotations of no listed image", file, entry.line(), message);
    } else if (category == null) {
      throw new BadInputException(
          "%s: no category has the id '%s'"
              .formatted(
                  abbreviateText(imageAnnotations.imagePath()),
                  abbreviateText(entry.categoryId())));
    } else {
      imageAnnotations.annotations().add(new NamedAnnotation(category.name(), shape, entry.line()));
    }
  }
}
