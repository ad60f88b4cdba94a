package org.lotuspick.evaluation;

import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.lotuspick.support.geometry.CocoRle;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/// The unvalidated fields of one detection in a COCO results file. A non-numeric value in a numeric
/// field becomes NaN. Files have hundreds of thousands of entries, so no JSON tree is built.
final class CocoEntry {
  private static final double[] EMPTY_ARRAY = {};

  /// A `Long` or a `String`.
  @Nullable Object imageId;

  /// Ultralytics writes `file_name`, and its `image_id` is always the file stem of the image.
  boolean hasFileName;

  double categoryId = Double.NaN;
  double score = Double.NaN;
  double[] bbox = EMPTY_ARRAY;

  /// Whether the entry has a non-empty `segmentation`.
  boolean hasSegmentation;

  double[] maskSize = EMPTY_ARRAY;
  Supplier<long[]> runLengths = () -> new long[0];

  /// Reads the value at the current token of `parser`.
  CocoEntry(JsonParser parser) {
    if (!parser.isExpectedStartObjectToken()) {
      return;
    }
    for (String key = parser.nextName(); key != null; key = parser.nextName()) {
      JsonToken token = parser.nextToken();
      switch (key) {
        case "image_id" -> {
          if (token == JsonToken.VALUE_NUMBER_INT
              && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            imageId = parser.getLongValue();
          } else if (token == JsonToken.VALUE_NUMBER_INT || token == JsonToken.VALUE_STRING) {
            imageId = parser.getString();
          }
        }
        case "file_name" -> hasFileName = true;
        case "category_id" -> categoryId = readNumber(parser);
        case "score" -> score = readNumber(parser);
        case "bbox" -> bbox = readNumbers(parser);
        case "segmentation" -> readSegmentation(parser);
        default -> {}
      }
      parser.skipChildren();
    }
  }

  private void readSegmentation(JsonParser parser) {
    if (!parser.isExpectedStartObjectToken()) {
      hasSegmentation = readNumbers(parser).length > 0;
      return;
    }
    for (String key = parser.nextName(); key != null; key = parser.nextName()) {
      hasSegmentation = true;
      boolean isString = parser.nextToken() == JsonToken.VALUE_STRING;
      if (key.equals("size")) {
        maskSize = readNumbers(parser);
      } else if (key.equals("counts") && isString) {
        String encodedCounts = parser.getString();
        runLengths = () -> CocoRle.parseRunLengths(encodedCounts);
      } else if (key.equals("counts")) {
        long[] counts =
            Arrays.stream(readNumbers(parser))
                .mapToLong(value -> value >= 0 ? Math.round(value) : -1)
                .toArray();
        runLengths = () -> counts;
      }
      parser.skipChildren();
    }
  }

  private static double[] readNumbers(JsonParser parser) {
    if (!parser.isExpectedStartArrayToken()) {
      return EMPTY_ARRAY;
    }
    double[] values = new double[4];
    int elementCount = 0;
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      values = elementCount < values.length ? values : Arrays.copyOf(values, 2 * elementCount);
      values[elementCount++] = readNumber(parser);
      parser.skipChildren();
    }
    return elementCount == values.length ? values : Arrays.copyOf(values, elementCount);
  }

  private static double readNumber(JsonParser parser) {
    return parser.currentToken().isNumeric() ? parser.getDoubleValue() : Double.NaN;
  }
}
