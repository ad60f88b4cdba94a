package org.lotuspick.filesources.internal;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.part.Options;

/// Parses a pose table row by row. The header, which may be a comment, defines the columns; the
/// default order is [PoseColumns#COLUMN_NAMES].
final class PoseTable {
  private static final Pattern NUMBER_PATTERN =
      Pattern.compile("[-+]?(?:\\d+[.,]?\\d*|[.,]\\d+)(?:[eE][-+]?\\d{1,3})?");
  private static final Pattern SCALAR_FIRST_PATTERN =
      Pattern.compile("(?i)\\bq?w[\\s,]*q?x[\\s,]*q?y[\\s,]*q?z\\b");
  private static final Map<String, Integer> DECIMALS_BY_TIME_UNIT =
      Map.of("ms", 3, "us", 6, "µs", 6, "ns", 9);

  /// The length of a Unix time in seconds, from 2001 to 2286.
  private static final int EPOCH_SECONDS_DIGIT_COUNT = 10;

  /// A Unix time in milliseconds, microseconds or nanoseconds, which its length identifies.
  private static final Pattern EPOCH_SUBSECONDS_PATTERN =
      Pattern.compile("[1-9]\\d{9}(?:\\d{3}){1,3}(?:[.,]\\d*)?");

  private static final int VALUE_COUNT = PoseColumns.COLUMN_NAMES.size();

  /// Before the first pose, a row with fewer numeric cells is treated as a title.
  private static final int MIN_NUMBER_COUNT = 3;

  /// In meters. A larger distance between poses with equal timestamps implies rounded timestamps.
  private static final double MAX_DUPLICATE_DISTANCE = 0.01;

  private final Map<Instant, Pose> posesByTime = new HashMap<>();
  private final String defaultLengthUnit;
  private @Nullable PoseColumns columns;
  private @Nullable TableRow commentHeader;

  /// A header-like row that makes the default column order unsafe, unless a valid header follows.
  private @Nullable TableRow unrecognizedHeader;

  private boolean hasDecimalPoint;
  private boolean hasDecimalComma;

  /// @param defaultLengthUnit used if the header specifies no unit; may be empty
  PoseTable(String defaultLengthUnit) {
    this.defaultLengthUnit = defaultLengthUnit;
  }

  Map<Instant, Pose> getPoses() {
    return posesByTime;
  }

  /// Throws an `IllegalArgumentException` or a [BadInputException] if `row` is not a valid pose,
  /// header, title or comment
  void addRow(TableRow row) {
    long numberCount = row.cells().stream().filter(NUMBER_PATTERN.asMatchPredicate()).count();
    if (!row.isComment() && numberCount >= (posesByTime.isEmpty() ? MIN_NUMBER_COUNT : 1)) {
      addPose(row);
    } else if (PoseColumns.isHeader(row.cells())) {
      if (row.isComment()) {
        commentHeader = row;
      } else {
        columns = PoseColumns.of(row.cells());
        commentHeader = null;
      }
    } else if (SCALAR_FIRST_PATTERN.matcher(String.join(" ", row.cells())).find()
        || (!row.isComment() && row.countValues() >= VALUE_COUNT)) {
      unrecognizedHeader = row;
    }
  }

  private void addPose(TableRow row) {
    PoseColumns rowColumns = resolveColumns(row);
    List<String> values = rowColumns.selectValues(row.cells());
    List<Double> numbers =
        values.stream().skip(1).map(cell -> parseNumber(cell).doubleValue()).toList();
    values.stream().skip(1).forEach(this::requireOneDecimalSeparator);
    Instant time = parseTime(values.getFirst(), rowColumns.timeUnit());
    Map<String, Object> poseValues = new HashMap<>();
    poseValues.put("position", numbers.subList(0, 3));
    poseValues.put("orientation", numbers.subList(3, 7));
    String unit = rowColumns.lengthUnit().isEmpty() ? defaultLengthUnit : rowColumns.lengthUnit();
    if (!unit.isEmpty()) {
      poseValues.put("unit", unit);
    }
    Pose pose = Pose.read(new Options("poses", poseValues));
    Pose previousPose = posesByTime.put(time, pose);
    if (previousPose != null
        && previousPose.position().distanceTo(pose.position()) > MAX_DUPLICATE_DISTANCE) {
      throw new IllegalArgumentException(
          "the time '%s' has two different poses; export the timestamps at full precision"
              .formatted(values.getFirst()));
    }
  }

  private PoseColumns resolveColumns(TableRow row) {
    if (commentHeader != null) {
      // A comment may contain extra tokens around the column names, or mention only some of them.
      List<String> poseCells = PoseColumns.filterPoseCells(commentHeader.cells());
      if (commentHeader.countValues() == row.countValues()
          || (poseCells.size() >= VALUE_COUNT && row.countValues() != VALUE_COUNT)) {
        columns = PoseColumns.of(commentHeader.cells());
      } else if (poseCells.size() >= VALUE_COUNT - 1) {
        columns = PoseColumns.of(poseCells);
      }
      commentHeader = null;
    }
    if (columns != null) {
      return columns;
    }
    String columnNames = String.join(" ", PoseColumns.COLUMN_NAMES);
    if (unrecognizedHeader != null) {
      throw new IllegalArgumentException(
          "line %d does not identify the columns; add a header that names %s, in any order"
              .formatted(unrecognizedHeader.lineNumber(), columnNames));
    }
    if (row.countValues() != VALUE_COUNT) {
      throw new IllegalArgumentException(
          "without a header, a row is '%s', but this has %d values"
              .formatted(columnNames, row.countValues()));
    }
    return PoseColumns.DEFAULT;
  }

  private static Instant parseTime(String cell, String unit) {
    int decimalCount = DECIMALS_BY_TIME_UNIT.getOrDefault(unit, 0);
    if (unit.isEmpty() && EPOCH_SUBSECONDS_PATTERN.matcher(cell).matches()) {
      decimalCount =
          parseNumber(cell).toBigInteger().toString().length() - EPOCH_SECONDS_DIGIT_COUNT;
    }
    String timestampString =
        NUMBER_PATTERN.matcher(cell).matches()
            ? parseNumber(cell).movePointLeft(decimalCount).toString()
            : cell;
    return TimestampParser.parse(timestampString)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "the time must be %s, not '%s'"
                    .formatted(TimestampParser.FORMAT_DESCRIPTION, cell)));
  }

  private static BigDecimal parseNumber(String cell) {
    if (!NUMBER_PATTERN.matcher(cell).matches()) {
      throw new IllegalArgumentException("'%s' is not a number".formatted(cell));
    }
    return new BigDecimal(cell.replace(',', '.'));
  }

  /// Rejects mixed separators: next to decimal points, `1,234` has a thousands separator.
  private void requireOneDecimalSeparator(String cell) {
    hasDecimalPoint |= cell.contains(".");
    hasDecimalComma |= cell.contains(",");
    if (hasDecimalPoint && hasDecimalComma) {
      throw new IllegalArgumentException(
          "'%s': the file has numbers with points and with commas; use one decimal separator, and none for thousands"
              .formatted(cell));
    }
  }
}
