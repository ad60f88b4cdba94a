package org.lotuspick.formats.internal.voc;

import static org.lotuspick.formats.internal.files.DirectoryScanner.getDirectory;
import static org.lotuspick.formats.internal.files.DirectoryScanner.getNormalizedName;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.AnnotationParseException;
import org.lotuspick.formats.internal.files.Geometry;
import org.lotuspick.formats.internal.files.ImageAnnotations;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.formats.internal.files.ImagePathResolver;
import org.lotuspick.formats.internal.files.PerImageAnnotationDataset;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.formats.internal.files.XmlElement;
import org.lotuspick.formats.internal.files.XmlFileParser;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// Reads VOC files and the lists in `ImageSets/Main`. Coordinates are interpreted as box edges, as
/// labeling tools write them.
final class VocReader implements PerImageAnnotationDataset.AnnotationReader {
  private final XmlFileParser xmlParser;
  private final VocMasks masks;
  private final ImagePathResolver imageResolver;
  private final AnnotationImporter importer;

  /// The splits that list each image, keyed by [ImagePathResolver#toPathKey].
  private final Map<String, Set<String>> splitsByPathKey = new HashMap<>();

  private final Set<String> trainvalPathKeys = new HashSet<>();

  VocReader(ImagePathResolver imageResolver, AnnotationImporter importer) {
    this.imageResolver = imageResolver;
    this.importer = importer;
    this.xmlParser = new XmlFileParser(importer.encoding);
    this.masks = new VocMasks(importer);
    Path root = imageResolver.getRoot();
    String task =
        imageResolver.listFiles(root, VocFormat.EXTENSION).isEmpty() ? "segmentation" : "main";
    for (Path listFile : imageResolver.listFiles(root, ".txt")) {
      Path directory = getDirectory(listFile);
      directory = getNormalizedName(directory).equals(task) ? getDirectory(directory) : directory;
      if (getNormalizedName(directory).equals("imagesets")) {
        readImageSet(listFile, getDirectory(directory));
      }
    }
  }

  @Override
  public Optional<ImageAnnotations> read(Path file) {
    if (ImageCodec.isImage(file)) {
      return Optional.of(
          new ImageAnnotations(
              file, 0, "", ImageAnnotations.UNKNOWN_SIZE, addMasks(file, List.of())));
    }
    XmlElement annotation = xmlParser.readRootElement(file);
    if (!annotation.name().equals(VocFormat.ROOT_ELEMENT_NAME)) {
      return Optional.empty();
    }
    List<NamedAnnotation> objects = new ArrayList<>();
    for (XmlElement object : annotation.streamChildren("object").toList()) {
      importer.runAndReportErrors(file, object.line(), () -> objects.add(parseObject(object)));
    }
    String imagePath = annotation.getChildText("filename").strip();
    var size =
        new ImageSize(parseDimension(annotation, "width"), parseDimension(annotation, "height"));
    return Optional.of(new ImageAnnotations(file, 0, imagePath, size, addMasks(file, objects)));
  }

  private List<NamedAnnotation> addMasks(Path file, List<NamedAnnotation> boxes) {
    try {
      return masks.addMasks(file, boxes);
    } catch (BadInputException e) {
      throw new AnnotationParseException(file, 0, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public Collection<String> getListedSplits(Path image) {
    String pathKey = ImagePathResolver.toPathKey(imageResolver.relativizePath(image));
    return splitsByPathKey.getOrDefault(
        pathKey, trainvalPathKeys.contains(pathKey) ? Set.of(Dataset.TRAINING) : Set.of());
  }

  private void readImageSet(Path listFile, Path datasetDirectory) {
    Optional<String> split = SplitNames.of(ImageCodec.getFileStem(listFile));
    if (split.isPresent() || getNormalizedName(listFile).equals("trainval.txt")) {
      String text = TextFileReader.read(listFile, importer.encoding);
      for (String imageId : text.lines().filter(line -> !line.isBlank()).toList()) {
        String pathKey =
            ImagePathResolver.toPathKey(
                imageResolver.relativizePath(datasetDirectory) + "/" + imageId.strip());
        split.ifPresentOrElse(
            name -> splitsByPathKey.computeIfAbsent(pathKey, _ -> new TreeSet<>()).add(name),
            () -> trainvalPathKeys.add(pathKey));
      }
    }
  }

  /// Ignores the boxes of an object's `part` elements, such as a person's hands.
  private static NamedAnnotation parseObject(XmlElement object) {
    double[] xy =
        object.findChild("polygon").stream()
            .flatMap(VocReader::streamCoordinates)
            .mapToDouble(XmlElement::parseNumber)
            .toArray();
    Label shape = xy.length >= 6 ? Label.of(0, Region.fromPolygon(xy)) : parseBox(object);
    if (TextFileReader.isTruthy(object.getChildText("difficult"))) {
      shape = shape.as(Label.Kind.DIFFICULT);
    }
    return new NamedAnnotation(object.getChildText("name"), shape, object.line());
  }

  private static Label parseBox(XmlElement object) {
    XmlElement box =
        object
            .findChild("bndbox")
            .orElseThrow(() -> new BadInputException("the object has no <bndbox>"));
    double[] xy =
        Stream.of("xmin", "ymin", "xmax", "ymax").mapToDouble(box::parseChildNumber).toArray();
    return Geometry.rotateBox(Geometry.createBox(xy[0], xy[1], xy[2], xy[3]), readRotation(object));
  }

  /// CVAT stores a rotated rectangle unrotated, with the angle in degrees as an attribute.
  private static double readRotation(XmlElement object) {
    return object
        .streamChildren("attributes")
        .flatMap(attributes -> attributes.streamChildren("attribute"))
        .filter(attribute -> attribute.getChildText("name").strip().equals("rotation"))
        .filter(attribute -> !attribute.getChildText("value").isBlank())
        .mapToDouble(attribute -> attribute.parseChildNumber("value"))
        .findFirst()
        .orElse(0);
  }

  /// Roboflow writes `x1`, `y1`, `x2` and so on; other tools a `pt` with `x` and `y` per vertex.
  private static Stream<XmlElement> streamCoordinates(XmlElement polygon) {
    return polygon.children().stream()
        .flatMap(child -> child.name().equals("pt") ? child.children().stream() : Stream.of(child))
        .filter(child -> child.name().matches("[xy]\\d*"));
  }

  private static int parseDimension(XmlElement annotation, String name) {
    try {
      return annotation.findChild("size").map(size -> (int) size.parseChildNumber(name)).orElse(0);
    } catch (BadInputException _) {
      return 0;
    }
  }
}
