package org.lotuspick.formats.internal.yolo;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.DatasetBuilder.Entry;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.AnnotationParseException;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.imaging.ImageSize;

/// Reads one image's label file. Each row is a class id followed by normalized coordinates: either
/// a box's center and size or a polygon's vertices. A predicted row may end with its confidence.
record YoloLabelReader(AnnotationImporter importer) {
  /// Manual labels may slightly exceed the image. A larger excess indicates another unit.
  private static final double COORDINATE_TOLERANCE = 0.05;

  /// @param classIndexes the dataset's class index for each class id in `file`
  List<Entry> read(Path file, List<Integer> classIndexes, ImageSize size) {
    List<List<String>> rows;
    try {
      rows =
          TextFileReader.read(file, importer.encoding)
              .lines()
              .map(line -> line.strip().startsWith("#") ? "" : line)
              .map(YoloLabelReader::splitTokens)
              .toList();
    } catch (BadInputException e) {
      importer.builder.report(
          DatasetIssue.of(Severity.ERROR, AnnotationParseException.ISSUE_KIND, file, e));
      return List.of();
    }
    // Unless all rows have a confidence, a polygon with an odd value count is missing a value.
    boolean allHaveConfidence = rows.stream().allMatch(tokens -> tokens.size() % 2 == 0);
    int confidenceCount = 0;
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      List<String> tokens = rows.get(i);
      if (!tokens.isEmpty()) {
        try {
          if (tokens.size() == 6 || (tokens.size() > 6 && allHaveConfidence)) {
            checkConfidence(tokens.getLast());
            tokens = tokens.subList(0, tokens.size() - 1);
            confidenceCount++;
          }
          entries.add(new Entry(parseLabel(tokens, classIndexes, size), file, i + 1));
        } catch (BadInputException e) {
          importer.reportError("wrong labels", file, i + 1, String.valueOf(e.getMessage()));
        }
      }
    }
    if (confidenceCount > 0) {
      String message = "rows that end in a confidence, which is ignored: " + confidenceCount;
      importer.reportNotice("label files with confidences", file, 0, message);
    }
    return List.copyOf(entries);
  }

  private static void checkConfidence(String token) {
    double confidence = TextFileReader.parseNumber(token);
    if (confidence < 0 || confidence > 1) {
      throw new BadInputException(
          "the last value, %s, is not a confidence from 0 to 1".formatted(token));
    }
  }

  private static List<String> splitTokens(String line) {
    List<String> tokens = new ArrayList<>();
    for (int start = 0, end = 0; end <= line.length(); end++) {
      if (end == line.length()
          || Character.isWhitespace(line.charAt(end))
          || Character.isSpaceChar(line.charAt(end))) {
        if (end > start) {
          tokens.add(line.substring(start, end));
        }
        start = end + 1;
      }
    }
    return tokens;
  }

  private static Label parseLabel(List<String> tokens, List<Integer> classIndexes, ImageSize size) {
    double classId = TextFileReader.parseNumber(tokens.getFirst());
    if (classId != Math.rint(classId) || classId < 0 || classId >= classIndexes.size()) {
      throw new BadInputException(
          "class %s is not one of the named classes, 0 to %d"
              .formatted(tokens.getFirst(), classIndexes.size() - 1));
    }
    int classIndex = classIndexes.get((int) classId);
    int valueCount = tokens.size() - 1;
    if (valueCount < 4 || valueCount % 2 != 0) {
      throw new BadInputException(
          "%d values follow the class; a box has 4, and a polygon 2 for each of 3 or more vertices"
              .formatted(valueCount));
    }
    double[] pixelValues = new double[valueCount];
    for (int i = 0; i < valueCount; i++) {
      String token = tokens.get(i + 1);
      double value = TextFileReader.parseNumber(token);
      boolean isSize = valueCount == 4 && i >= 2;
      if (value < (isSize ? 0 : -COORDINATE_TOLERANCE) || value > 1 + COORDINATE_TOLERANCE) {
        throw new BadInputException(
            "%s is outside 0 to 1; values are fractions of the image's width and height"
                .formatted(token));
      }
      pixelValues[i] = value * (i % 2 == 0 ? size.width() : size.height());
    }
    if (valueCount > 4) {
      return Label.of(classIndex, Region.fromPolygon(pixelValues));
    }
    Box box = Box.around(pixelValues[0], pixelValues[1], pixelValues[2], pixelValues[3]);
    return new Label(classIndex, box, null);
  }
}
