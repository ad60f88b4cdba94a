package org.lotuspick.formats.internal.voc;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.imaging.ImageCodec;

/// The masks of CVAT's VOC export, which its XML files do not reference. Each object has a color in
/// `SegmentationObject`, and `labelmap.txt` names the colors of `SegmentationClass`.
final class VocMasks {
  static final String OBJECT_DIRECTORY = "SegmentationObject";
  static final String LABEL_MAP = "labelmap.txt";
  private static final String LABEL_DIRECTORY_NAME = "annotations|segmentationobject";
  private static final String CLASS_DIRECTORY = "SegmentationClass";

  /// Black, and the color of index 255, with which VOC marks the borders of objects.
  private static final Set<Integer> BACKGROUND_COLORS = Set.of(0, 0xE0E0C0);

  private static final int MAX_OBJECT_COUNT = 4096;

  /// A box whose IoU with a mask's bounds is at least this value is the same object.
  private static final double SAME_OBJECT_IOU = 0.7;

  private static final Pattern LABEL_MAP_ROW =
      Pattern.compile("([^#].*?):\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*(:.*)?");

  private final AnnotationImporter importer;
  private final Map<Path, Map<Integer, List<String>>> classNamesByLabelMap = new HashMap<>();

  VocMasks(AnnotationImporter importer) {
    this.importer = importer;
  }

  /// The annotations of an image: its masks, and those of `boxes` that match no mask.
  ///
  /// @param labelFile in `Annotations` or `SegmentationObject`, or in a subdirectory of one
  /// @throws BadInputException if the image has masks that cannot be read as objects
  List<NamedAnnotation> addMasks(Path labelFile, List<NamedAnnotation> boxes) {
    Path directory =
        DirectoryScanner.streamAncestors(labelFile)
            .filter(path -> DirectoryScanner.getNormalizedName(path).matches(LABEL_DIRECTORY_NAME))
            .findFirst()
            .orElse(null);
    if (directory == null) {
      return boxes;
    }
    Path relativePath = directory.relativize(DirectoryScanner.replaceExtension(labelFile, ".png"));
    Path objectFile = directory.resolveSibling(OBJECT_DIRECTORY).resolve(relativePath);
    Path classFile = directory.resolveSibling(CLASS_DIRECTORY).resolve(relativePath);
    Path labelMap = directory.resolveSibling(LABEL_MAP);
    Optional<Path> maskFile = Stream.of(objectFile, classFile).filter(Files::exists).findFirst();
    if (maskFile.isEmpty()) {
      return boxes;
    }
    Optional<Path> missingFile =
        Stream.of(objectFile, classFile, labelMap).filter(Files::notExists).findFirst();
    if (missingFile.isPresent()) {
      // The VOC benchmark has no label map, and a box for each of its masks.
      if (boxes.isEmpty() && !splitByColor(ImageCodec.read(maskFile.get())).isEmpty()) {
        throw new BadInputException(
            "its objects are only in %s, which cannot be read without %s"
                .formatted(maskFile.get(), missingFile.get()));
      }
      return boxes;
    }
    List<NamedAnnotation> annotations = new ArrayList<>(boxes);
    for (NamedAnnotation mask : readMasks(objectFile, classFile, labelMap)) {
      Optional<NamedAnnotation> box = findBox(mask, annotations);
      box.ifPresent(annotations::remove);
      Label.Kind kind = box.orElse(mask).shape().kind();
      annotations.add(mask.withShape(mask.shape().as(kind)));
    }
    return annotations;
  }

  private static Optional<NamedAnnotation> findBox(
      NamedAnnotation mask, List<NamedAnnotation> annotations) {
    Box bounds = mask.shape().box();
    return annotations.stream()
        .filter(
            box -> box.shape().region() == null && box.shape().box().iou(bounds) >= SAME_OBJECT_IOU)
        .filter(box -> ClassNames.toKey(box.className()).equals(ClassNames.toKey(mask.className())))
        .max(Comparator.comparingDouble(box -> box.shape().box().iou(bounds)));
  }

  private List<NamedAnnotation> readMasks(Path objectFile, Path classFile, Path labelMap) {
    Image objectImage = ImageCodec.read(objectFile);
    Image classImage = ImageCodec.read(classFile);
    if (objectImage.width() != classImage.width() || objectImage.height() != classImage.height()) {
      throw new BadInputException("%s and %s differ in size".formatted(objectFile, classFile));
    }
    Map<Integer, List<String>> classNamesByColor =
        classNamesByLabelMap.computeIfAbsent(labelMap, this::readLabelMap);
    List<NamedAnnotation> annotations = new ArrayList<>();
    for (Mask mask : splitByColor(objectImage)) {
      int color = findMostFrequentColor(classImage, mask);
      List<String> names = classNamesByColor.getOrDefault(color, List.of());
      if (names.size() != 1) {
        throw new BadInputException(
            "%s must give the color %d,%d,%d of %s to 1 class, not to %s"
                .formatted(labelMap, color >> 16, color >> 8 & 255, color & 255, classFile, names));
      }
      annotations.add(new NamedAnnotation(names.getFirst(), Label.of(0, Region.of(mask)), 0));
    }
    return annotations;
  }

  private Map<Integer, List<String>> readLabelMap(Path file) {
    Map<Integer, List<String>> classNamesByColor = new HashMap<>();
    for (String line : TextFileReader.read(file, importer.encoding).lines().toList()) {
      Matcher row = LABEL_MAP_ROW.matcher(line.strip());
      if (row.matches()) {
        int color = 0;
        for (int group = 2; group <= 4; group++) {
          color = color << 8 | Integer.parseInt(row.group(group));
        }
        classNamesByColor.computeIfAbsent(color, _ -> new ArrayList<>()).add(row.group(1));
      }
    }
    return classNamesByColor;
  }

  private static List<Mask> splitByColor(Image image) {
    Map<Integer, Mask.Builder> masks = new LinkedHashMap<>();
    for (int y = 0; y < image.height(); y++) {
      for (int start = 0, end = 1; end <= image.width(); end++) {
        int color = getColor(image, start, y);
        if (end == image.width() || getColor(image, end, y) != color) {
          if (!BACKGROUND_COLORS.contains(color)) {
            masks.computeIfAbsent(color, _ -> new Mask.Builder()).addRun(y, start, end);
          }
          start = end;
        }
      }
      if (masks.size() > MAX_OBJECT_COUNT) {
        throw new BadInputException(
            "its mask is past the limit of %d colors".formatted(MAX_OBJECT_COUNT));
      }
    }
    return masks.values().stream().map(Mask.Builder::build).toList();
  }

  private static int findMostFrequentColor(Image image, Mask mask) {
    Map<Integer, Integer> pixelCounts = new HashMap<>();
    mask.forEachRun(
        (y, x1, x2) -> pixelCounts.merge(getColor(image, x1, y), x2 - x1, Integer::sum));
    return Collections.max(pixelCounts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  private static int getColor(Image image, int x, int y) {
    byte[] rgb = image.rgb();
    int index = 3 * (y * image.width() + x);
    return (rgb[index] & 255) << 16 | (rgb[index + 1] & 255) << 8 | (rgb[index + 2] & 255);
  }
}
