package org.lotuspick.formats.internal.labelstudio;

import static org.lotuspick.formats.internal.files.JsonValues.hasFlag;
import static org.lotuspick.formats.internal.files.JsonValues.toText;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.StreamingJsonReader;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.formats.internal.files.UploadNames;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Adds one task of an export to a dataset. Predictions and drafts are not labels.
record TaskReader(JsonNode task, Path file, int line, AnnotationImporter importer) {
  static boolean isTask(JsonNode item) {
    return isJsonMin(item) ? item.has("annotation_id") : getAnnotations(item).isArray();
  }

  void addTo(ListedImageImporter imageImporter, String split) {
    runAndReportErrors(() -> addImage(imageImporter, split));
  }

  private void addImage(ListedImageImporter imageImporter, String split) {
    String name = findImageName(isJsonMin(task) ? task : task.path("data"));
    Optional<Path> image = imageImporter.findImage(file, line, name, split);
    Optional<List<JsonNode>> regions = isJsonMin(task) ? readJsonMinRegions() : chooseAnnotation();
    if (image.isPresent() && regions.isPresent()) {
      imageImporter.addImage(
          file, line, split, image.get(), size -> toImageAnnotations(regions.get(), size, name));
    } else if (image.isPresent()) {
      // Unlike an annotation without regions, this does not mark the image as background.
      String message = getMessagePrefix() + "it was skipped or never annotated";
      importer.reportWarning(
          "images without a submitted annotation skipped", image.get(), 0, message);
    }
  }

  private String getMessagePrefix() {
    return "task %s: ".formatted(TextFileReader.abbreviateText(toText(task.path("id"))));
  }

  private void runAndReportErrors(Runnable action) {
    importer.runAndReportErrors(file, line, this::getMessagePrefix, action);
  }

  /// JSON-MIN merges a task's data and one annotation into one object.
  private static boolean isJsonMin(JsonNode task) {
    return !task.path("data").isObject();
  }

  private static JsonNode getAnnotations(JsonNode task) {
    return task.path(task.has("annotations") ? "annotations" : "completions");
  }

  /// The project chooses the image's key. Local storage writes `/data/local-files/?d=PATH`.
  private static String findImageName(JsonNode taskData) {
    List<String> names =
        (taskData.path("image").isString() ? List.of(taskData.path("image")) : taskData.values())
            .stream()
                .filter(JsonNode::isString)
                .map(url -> url.asString().replaceFirst("^.*?\\?d=", "").replaceFirst("\\?.*", ""))
                .map(UploadNames::decodeUrl)
                .filter(name -> ImageCodec.isImageName("a" + name))
                .toList();
    if (names.size() != 1) {
      throw new BadInputException("its data must name 1 image file, not " + names.size());
    }
    return names.getFirst();
  }

  /// The regions of the ground truth, or else of the latest annotation.
  private Optional<List<JsonNode>> chooseAnnotation() {
    List<JsonNode> submittedAnnotations =
        getAnnotations(task)
            .valueStream()
            .filter(item -> !hasFlag(item, "was_cancelled") && !hasFlag(item, "skipped"))
            .sorted(
                Comparator.comparing((JsonNode item) -> hasFlag(item, "ground_truth"))
                    .thenComparing(item -> toText(item.path("updated_at"))))
            .toList();
    if (submittedAnnotations.size() > 1) {
      String message =
          getMessagePrefix() + "the ground truth, or else the latest annotation, is used";
      importer.reportWarning("images with several annotations", file, line, message);
    }
    return submittedAnnotations.reversed().stream().findFirst().map(TaskReader::readRegions);
  }

  /// Results with one id describe one region, as a `Polygon` and a `Labels` tag do together.
  private static List<JsonNode> readRegions(JsonNode annotation) {
    Map<String, ObjectNode> regions = new LinkedHashMap<>();
    for (JsonNode result : annotation.path("result")) {
      if (result instanceof ObjectNode resultProperties
          && result.path("value") instanceof ObjectNode value) {
        String id = result.hasNonNull("id") ? toText(result.path("id")) : "#" + regions.size();
        regions
            .computeIfAbsent(id, _ -> StreamingJsonReader.MAPPER.createObjectNode())
            .setAll(resultProperties)
            .setAll(value);
      }
    }
    return List.copyOf(regions.values());
  }

  private Optional<List<JsonNode>> readJsonMinRegions() {
    if (!task.hasNonNull("annotation_id")) {
      return Optional.empty();
    }
    return Optional.of(
        task.valueStream()
            .filter(JsonNode::isArray)
            .flatMap(JsonNode::valueStream)
            .filter(region -> findClassName(region).isPresent())
            .toList());
  }

  private ImageAnnotations toImageAnnotations(List<JsonNode> regions, ImageSize size, String name) {
    // Percentages also apply to a resized copy. The importer handles swapped width and height.
    boolean isTransposed =
        regions.stream().map(RegionShapes::getOriginalSize).anyMatch(size.transpose()::equals);
    ImageSize displayedSize = isTransposed ? size.transpose() : size;
    List<NamedAnnotation> annotations = new ArrayList<>();
    for (JsonNode region : regions) {
      runAndReportErrors(() -> addAnnotation(region, displayedSize, annotations));
    }
    return new ImageAnnotations(file, line, name, displayedSize, annotations);
  }

  private void addAnnotation(JsonNode region, ImageSize size, List<NamedAnnotation> annotations) {
    Optional<String> className = findClassName(region);
    Optional<Label> shape = RegionShapes.readLabel(region, size);
    if (shape.isPresent() && className.isPresent()) {
      annotations.add(new NamedAnnotation(className.get(), shape.get(), line));
    } else if (shape.isPresent()) {
      String message = getMessagePrefix() + "a region has no label";
      importer.reportWarning("regions without a class skipped", file, line, message);
    } else if (region.has("x")) {
      importer.reportUnusedShape(file, line, className.orElse(""), "point");
    } else if (className.isPresent()) {
      throw new BadInputException(
          "the region '%s' is not a rectangle, polygon, ellipse or brush mask"
              .formatted(TextFileReader.abbreviateText(className.get())));
    }
  }

  /// The first value of a key such as `polygonlabels`, as in Label Studio's own converters.
  private static Optional<String> findClassName(JsonNode region) {
    return region
        .propertyStream()
        .filter(property -> property.getKey().endsWith("labels"))
        .flatMap(property -> property.getValue().valueStream())
        .map(JsonValues::toText)
        .findFirst();
  }
}
