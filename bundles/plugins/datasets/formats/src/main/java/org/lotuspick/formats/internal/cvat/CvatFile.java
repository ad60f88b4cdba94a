package org.lotuspick.formats.internal.cvat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.formats.internal.files.AnnotationGrouper;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.AnnotationParseException;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.ListedImageImporter;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.formats.internal.files.XmlElement;
import org.lotuspick.formats.internal.files.XmlFileParser;
import org.lotuspick.imaging.ImageSize;

/// One `annotations.xml`. An export for images has an `image` element for each image; one for video
/// has a `track` for each object, with a shape for each frame.
final class CvatFile {
  private record ImageEntry(
      String name, String split, ImageSize size, int line, AnnotationGrouper annotations) {
    ImageEntry(String name, String split, ImageSize size, int line) {
      this(name, split, size, line, new AnnotationGrouper());
    }
  }

  private final Path file;
  private final AnnotationImporter importer;
  private final List<ImageEntry> entries = new ArrayList<>();
  private final Map<Long, ImageEntry> entriesByFrameIndex = new TreeMap<>();
  private final Set<String> trackTaskIds = new HashSet<>();
  private String defaultSplit;

  /// Reads the file, and declares its classes in CVAT's order.
  ///
  /// @param split the default split, for images without a `subset`
  /// @throws AnnotationParseException if it cannot be parsed
  CvatFile(Path file, String split, AnnotationImporter importer) {
    this.file = file;
    this.importer = importer;
    this.defaultSplit = split;
    new XmlFileParser(importer.encoding).forEachChild(file, this::readElement);
    if (trackTaskIds.size() > 1) {
      String message =
          "its tracks are of several tasks, whose frame numbers do not name images; export the project as 'CVAT for images'";
      throw new AnnotationParseException(file, 0, message);
    }
    entries.addAll(entriesByFrameIndex.values());
  }

  void addTo(ListedImageImporter imageImporter) {
    int doneCount = 0;
    for (ImageEntry entry : entries) {
      var labels =
          new ImageAnnotations(
              file, entry.line, entry.name, entry.size, entry.annotations.mergeGroups());
      imageImporter
          .findImage(file, entry.line, entry.name, entry.split)
          .ifPresent(
              image -> imageImporter.addImage(file, entry.line, entry.split, image, _ -> labels));
      importer.progress.advance("checking images", ++doneCount, entries.size(), "");
    }
  }

  private void readElement(XmlElement element) {
    switch (element.name()) {
      case "meta" -> element.children().forEach(this::readMetadata);
      case "image" -> runAndReportErrors(element, () -> readImage(element));
      case "track" -> readTrack(element);
      default -> {}
    }
  }

  /// @param scope the `job`, `task` or `project` that was exported
  private void readMetadata(XmlElement scope) {
    defaultSplit = toSplit(scope.getChildText("subset"));
    scope
        .streamChildren("labels")
        .flatMap(labels -> labels.streamChildren("label"))
        .filter(
            label -> !CvatShapes.TYPES_WITHOUT_AREA.contains(label.getChildText("type").strip()))
        .forEach(label ->
            runAndReportErrors(
                label, () -> importer.registerClass(label.getChildText("name"), file)));
  }

  private void readImage(XmlElement image) {
    int width = (int) image.getNumberAttribute("width", 0);
    ImageSize size = new ImageSize(width, (int) image.getNumberAttribute("height", 0));
    String split = toSplit(image.getAttribute("subset"));
    ImageEntry entry = new ImageEntry(image.getAttribute("name"), split, size, image.line());
    entries.add(entry);
    for (XmlElement shape : image.children()) {
      runAndReportErrors(shape, () -> addShape(shape, shape, entry));
    }
  }

  private void readTrack(XmlElement track) {
    trackTaskIds.add(track.getAttribute("task_id"));
    String split = toSplit(track.getAttribute("subset"));
    for (XmlElement shape : track.children()) {
      if (!TextFileReader.isTruthy(shape.getAttribute("outside"))) {
        runAndReportErrors(shape, () -> addShape(shape, track, getFrameEntry(shape, split)));
      }
    }
  }

  private ImageEntry getFrameEntry(XmlElement shape, String split) {
    long frameIndex = (long) shape.getNumberAttribute("frame");
    String name = String.format(Locale.ROOT, "frame_%06d", frameIndex);
    return entriesByFrameIndex.computeIfAbsent(
        frameIndex, _ -> new ImageEntry(name, split, ImageAnnotations.UNKNOWN_SIZE, shape.line()));
  }

  /// @param owner the element that has the shape's `label` and `group_id`
  private void addShape(XmlElement shape, XmlElement owner, ImageEntry entry) {
    String className = owner.getAttribute("label");
    String groupId = owner.getAttribute("group_id");
    if (CvatShapes.TYPES_WITHOUT_AREA.contains(shape.name())) {
      importer.reportUnusedShape(file, shape.line(), className, shape.name());
    } else {
      Label label = CvatShapes.readLabel(shape).as(findKind(shape));
      entry.annotations.addAnnotation(
          new NamedAnnotation(className, label, shape.line()), groupId.equals("0") ? "" : groupId);
    }
  }

  private static Label.Kind findKind(XmlElement shape) {
    List<String> enabledAttributeNames =
        shape
            .streamChildren("attribute")
            .filter(attribute -> TextFileReader.isTruthy(attribute.content().toString()))
            .map(attribute -> attribute.getAttribute("name"))
            .toList();
    if (Stream.of("is_crowd", "iscrowd").anyMatch(enabledAttributeNames::contains)) {
      return Label.Kind.CROWD;
    }
    return enabledAttributeNames.contains("difficult") ? Label.Kind.DIFFICULT : Label.Kind.OBJECT;
  }

  private String toSplit(String subset) {
    return SplitNames.of(subset).orElse(defaultSplit);
  }

  private void runAndReportErrors(XmlElement element, Runnable action) {
    importer.runAndReportErrors(file, element.line(), action);
  }
}
