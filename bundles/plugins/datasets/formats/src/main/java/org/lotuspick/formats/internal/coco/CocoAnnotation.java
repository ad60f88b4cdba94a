package org.lotuspick.formats.internal.coco;

import static org.lotuspick.formats.internal.files.JsonValues.hasFlag;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.Geometry;
import org.lotuspick.formats.internal.files.JsonValues;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.geometry.CocoRle;
import tools.jackson.databind.JsonNode;

/// An entry of a COCO file's `annotations`.
///
/// @param isRle whether its mask is run-length encoded (RLE)
record CocoAnnotation(
    String imageId, String categoryId, Label shape, boolean isRle, CrowdFlag crowdFlag, int line) {
  /// The reliability of an annotation's `iscrowd` flag.
  enum CrowdFlag {
    UNSET,
    /// Set, with no attribute that confirms or contradicts it.
    UNCONFIRMED,
    /// Set, and confirmed by the `is_crowd` attribute.
    CONFIRMED,
    /// Set by CVAT, which sets it on every brush mask.
    SET_BY_CVAT
  }

  static CocoAnnotation of(JsonNode entry, int line) {
    JsonNode segmentation = entry.path("segmentation");
    JsonNode attributes = entry.path("attributes");
    boolean isRle = segmentation.has("counts");
    List<Region> regions = isRle ? List.of(decodeRle(segmentation)) : readPolygons(segmentation);
    Label shape =
        regions.isEmpty()
            ? readBox(entry.path("bbox"), attributes)
            : Label.of(0, Region.computeUnion(regions));
    CrowdFlag crowdFlag = CrowdFlag.UNCONFIRMED;
    if (!hasFlag(entry, "iscrowd")) {
      crowdFlag = CrowdFlag.UNSET;
    } else if (hasFlag(attributes, "is_crowd")) {
      crowdFlag = CrowdFlag.CONFIRMED;
    } else if (isRle && attributes.has("occluded")) {
      crowdFlag = CrowdFlag.SET_BY_CVAT;
    }
    if (hasFlag(entry, "difficult") || hasFlag(attributes, "difficult")) {
      shape = shape.as(Label.Kind.DIFFICULT);
    }
    String imageId = JsonValues.toText(entry.path("image_id"));
    String categoryId = JsonValues.toText(entry.path("category_id"));
    return new CocoAnnotation(imageId, categoryId, shape, isRle, crowdFlag, line);
  }

  private static Region decodeRle(JsonNode segmentation) {
    double[] size = JsonValues.parseNumbers(segmentation.path("size"));
    if (size.length != 2
        || size[0] < 1
        || size[1] < 1
        || size[0] * size[1] > ImageCodec.MAX_PIXELS) {
      throw new BadInputException("an RLE mask needs the image size, as [height, width]");
    }
    JsonNode counts = segmentation.path("counts");
    if (counts.isString()) {
      return Region.of(CocoRle.decode(counts.asString(), (int) size[1], (int) size[0]));
    }
    long[] runLengths =
        Arrays.stream(JsonValues.parseNumbers(counts)).mapToLong(Math::round).toArray();
    return Region.of(CocoRle.decode(runLengths, (int) size[1], (int) size[0]));
  }

  /// Some tools omit the outer list, or store the two corners of a box in it.
  private static List<Region> readPolygons(JsonNode segmentation) {
    if (!segmentation.isArray() && !segmentation.isEmpty()) {
      throw new BadInputException("a segmentation must be a list of polygons or an RLE mask");
    }
    return (segmentation.path(0).isArray() ? segmentation.valueStream() : Stream.of(segmentation))
        .map(JsonValues::parseNumbers)
        .filter(xy -> xy.length > 4)
        .map(Region::fromPolygon)
        .toList();
  }

  private static Label readBox(JsonNode bbox, JsonNode attributes) {
    double[] xywh = JsonValues.parseNumbers(bbox);
    if (xywh.length != 4) {
      throw new BadInputException("it needs a segmentation, or a bbox of [x, y, width, height]");
    }
    Box box = Geometry.createBox(xywh[0], xywh[1], xywh[0] + xywh[2], xywh[1] + xywh[3]);
    // CVAT stores a rotated rectangle unrotated, with the angle as an attribute.
    return Geometry.rotateBox(box, attributes.path("rotation").asDouble(0));
  }
}
