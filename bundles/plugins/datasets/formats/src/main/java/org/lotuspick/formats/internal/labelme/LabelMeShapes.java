package org.lotuspick.formats.internal.labelme;

import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.formats.internal.files.Geometry;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.imaging.ImageCodec;
import tools.jackson.databind.JsonNode;

/// The geometry of LabelMe's shapes.
final class LabelMeShapes {
  private LabelMeShapes() {}

  /// Early LabelMe versions had only polygons and wrote no `shape_type`.
  static String getShapeType(JsonNode shape) {
    String type = ClassNames.toKey(JsonValues.toText(shape.path("shape_type")));
    return type.isEmpty() ? "polygon" : type;
  }

  /// Returns null for a shape without area.
  static @Nullable Label parseShape(JsonNode shape) {
    double[] xy = JsonValues.parsePoints(shape.path("points"));
    return switch (getShapeType(shape)) {
      case "line", "linestrip", "point", "points", "cuboid" -> null;
      case "polygon", "oriented_rectangle", "rotation", "quadrilateral" ->
          Label.of(0, Region.fromPolygon(xy));
      case "rectangle" -> new Label(0, Region.fromPolygon(xy).computeBounds(), null);
      case "circle" -> parseCircle(xy);
      case "mask" -> Label.of(0, decodeMask(JsonValues.toText(shape.path("mask")), xy));
      default ->
          throw new BadInputException(
              "the shape_type '%s' is not supported"
                  .formatted(TextFileReader.abbreviateText(getShapeType(shape))));
    };
  }

  /// `xy` holds the center, then a point on the circumference.
  private static Label parseCircle(double[] xy) {
    if (xy.length != 4) {
      throw new BadInputException("a circle has 2 points, not " + xy.length / 2);
    }
    double radius = Math.hypot(xy[2] - xy[0], xy[3] - xy[1]);
    return Geometry.createEllipse(new Point(xy[0], xy[1]), radius, radius, 0);
  }

  /// Decodes a Base64 PNG whose top left pixel is at the top left of the points `xy`.
  private static Region decodeMask(String base64, double[] xy) {
    Box bounds = Region.fromPolygon(xy).computeBounds();
    Image png;
    try {
      png = ImageCodec.decode(Base64.getMimeDecoder().decode(base64));
    } catch (BadInputException | IllegalArgumentException e) {
      throw new BadInputException("the shape's mask: " + e.getMessage(), e);
    }
    Mask mask =
        Mask.fromPredicate(
            0, 0, png.width(), png.height(), (x, y) -> png.rgb()[3 * (y * png.width() + x)] != 0);
    return Region.of(mask.translate((int) bounds.x1(), (int) bounds.y1()));
  }
}
