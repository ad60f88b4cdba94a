package org.lotuspick.formats.internal.cvat;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Point;
import org.lotuspick.formats.internal.files.Geometry;
import org.lotuspick.formats.internal.files.RasterMask;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.formats.internal.files.XmlElement;

/// The geometry of CVAT's shapes, in pixels.
final class CvatShapes {
  /// The shapes that are not image regions.
  static final Set<String> TYPES_WITHOUT_AREA =
      Set.of("tag", "points", "polyline", "skeleton", "cuboid");

  private CvatShapes() {}

  static Label readLabel(XmlElement shape) {
    ToDoubleFunction<String> number = shape::getNumberAttribute;
    double degrees = shape.getNumberAttribute("rotation", 0);
    return switch (shape.name()) {
      case "box" -> {
        double[] xy = Stream.of("xtl", "ytl", "xbr", "ybr").mapToDouble(number).toArray();
        yield Geometry.rotateBox(Geometry.createBox(xy[0], xy[1], xy[2], xy[3]), degrees);
      }
      case "ellipse" -> {
        double[] values = Stream.of("cx", "cy", "rx", "ry").mapToDouble(number).toArray();
        yield Geometry.createEllipse(
            new Point(values[0], values[1]), values[2], values[3], degrees);
      }
      case "polygon" -> Label.of(0, readPolygon(shape.getAttribute("points")));
      case "mask" -> Label.of(0, readMask(shape));
      default ->
          throw new BadInputException(
              "the shape <%s> is not supported"
                  .formatted(TextFileReader.abbreviateText(shape.name())));
    };
  }

  private static Region readPolygon(String points) {
    List<double[]> vertices = Stream.of(points.split(";")).map(CvatShapes::parseNumbers).toList();
    if (vertices.stream().anyMatch(xy -> xy.length != 2)) {
      throw new BadInputException("a polygon's points must be written as x,y;x,y;...");
    }
    return Region.fromPolygon(vertices.stream().flatMapToDouble(Arrays::stream).toArray());
  }

  /// The run lengths cover the mask's bounding box in row-major order, starting with background.
  private static Region readMask(XmlElement shape) {
    RasterMask mask =
        new RasterMask(shape.getNumberAttribute("width"), shape.getNumberAttribute("height"));
    double[] runLengths = parseNumbers(shape.getAttribute("rle"));
    if (Arrays.stream(runLengths).anyMatch(length -> length < 0 || length != Math.rint(length))
        || Arrays.stream(runLengths).sum() != mask.getPixelCount()) {
      throw new BadInputException(
          "the run lengths in 'rle' do not add up to the mask's %d pixels"
              .formatted(mask.getPixelCount()));
    }
    long start = 0;
    for (int i = 0; i < runLengths.length; start += (long) runLengths[i++]) {
      if (i % 2 == 1) {
        mask.addRange(start, start + (long) runLengths[i]);
      }
    }
    return mask.toRegion(
        (int) shape.getNumberAttribute("left"), (int) shape.getNumberAttribute("top"));
  }

  private static double[] parseNumbers(String commaSeparatedValues) {
    return Arrays.stream(commaSeparatedValues.split(","))
        .map(String::strip)
        .mapToDouble(TextFileReader::parseNumber)
        .toArray();
  }
}
