package org.lotuspick.formats.internal.files;

import java.util.Arrays;
import org.lotuspick.api.BadInputException;
import org.lotuspick.imaging.ImageSize;
import tools.jackson.databind.JsonNode;

/// Converts JSON values leniently, since tools disagree on the types of numbers, ids and flags.
public final class JsonValues {
  private JsonValues() {}

  /// Parses a finite number, which some tools write as a string.
  public static double parseNumber(JsonNode value) {
    double number =
        value.isNumber() ? value.doubleValue() : TextFileReader.parseNumber(toText(value));
    if (!Double.isFinite(number)) {
      throw new BadInputException("'%s' is not a number".formatted(number));
    }
    return number;
  }

  public static double[] parseNumbers(JsonNode array) {
    return array.valueStream().mapToDouble(JsonValues::parseNumber).toArray();
  }

  /// Flattens `[[x, y], ...]` into interleaved x and y coordinates.
  public static double[] parsePoints(JsonNode points) {
    if (!points.isArray() || !points.valueStream().allMatch(xy -> xy.isArray() && xy.size() == 2)) {
      throw new BadInputException("a shape needs points, as [[x, y], ...]");
    }
    return points.valueStream().flatMapToDouble(xy -> Arrays.stream(parseNumbers(xy))).toArray();
  }

  /// A size in pixels; a dimension is 0 if it is missing or not a number.
  public static ImageSize parseSize(JsonNode object, String widthKey, String heightKey) {
    return new ImageSize(
        (int) Math.round(object.path(widthKey).asDouble(0)),
        (int) Math.round(object.path(heightKey).asDouble(0)));
  }

  /// Converts `value` to a string, with 1.0 normalized to 1; empty for null.
  public static String toText(JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      return "";
    }
    if (value.isString() || value.isIntegralNumber()) {
      return value.asString().strip();
    }
    return value.toString().replaceFirst("\\.0$", "");
  }

  /// Whether the property `key` of `object` is 1, true or yes.
  public static boolean hasFlag(JsonNode object, String key) {
    return TextFileReader.isTruthy(toText(object.path(key)));
  }
}
