package org.lotuspick.formats.internal.labelstudio;

import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Point;
import org.lotuspick.formats.internal.files.Geometry;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.imaging.ImageSize;
import tools.jackson.databind.JsonNode;

/// Parses Label Studio's regions. The keys determine the shape, since JSON-MIN has no `type`.
final class RegionShapes {
  private RegionShapes() {}

  /// The image size in the browser; 0 x 0 if `region` does not declare it.
  static ImageSize getOriginalSize(JsonNode region) {
    return JsonValues.parseSize(region, "original_width", "original_height");
  }

  /// The shape in pixels of an image of `size`; empty if `region` has no area.
  static Optional<Label> readLabel(JsonNode region, ImageSize size) {
    if (region.has("rle")) {
      ImageSize originalSize = getOriginalSize(region);
      Label mask =
          Label.of(0, BrushMask.decode(JsonValues.parseNumbers(region.path("rle")), originalSize));
      return Optional.of(
          originalSize.equals(size) ? mask : mask.transform(originalSize.createScale(size)));
    }
    if (region.has("points")) {
      double[] xy = JsonValues.parsePoints(region.path("points"));
      for (int i = 0; i < xy.length; i++) {
        xy[i] = xy[i] * (i % 2 == 0 ? size.width() : size.height()) / 100;
      }
      return Optional.of(Label.of(0, Region.fromPolygon(xy)));
    }
    if (!region.has("radiusX") && !region.has("height")) {
      return Optional.empty();
    }
    boolean isEllipse = region.has("radiusX");
    // An ellipse's center and radii, or a rectangle's size and the corner about which it is
    // rotated.
    double x = toPixels(region, "x", size.width());
    double y = toPixels(region, "y", size.height());
    double width = toPixels(region, isEllipse ? "radiusX" : "width", size.width());
    double height = toPixels(region, isEllipse ? "radiusY" : "height", size.height());
    double degrees =
        region.hasNonNull("rotation") ? JsonValues.parseNumber(region.path("rotation")) : 0;
    Point origin = new Point(x, y);
    return Optional.of(
        isEllipse
            ? Geometry.createEllipse(origin, width, height, degrees)
            : Geometry.rotateBox(Geometry.createBox(x, y, x + width, y + height), origin, degrees));
  }

  private static double toPixels(JsonNode region, String key, int sideLength) {
    if (!region.hasNonNull(key)) {
      throw new BadInputException("the region lacks '%s'".formatted(key));
    }
    return JsonValues.parseNumber(region.path(key)) * sideLength / 100;
  }
}
