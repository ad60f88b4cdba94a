package org.lotuspick.filesources.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The column indices and units of a pose table.
///
/// @param indices the column index for each entry of [#COLUMN_NAMES]
/// @param timeUnit empty if the header specifies none, as is `lengthUnit`
record PoseColumns(List<Integer> indices, String timeUnit, String lengthUnit) {
  static final List<String> COLUMN_NAMES = List.of("time", "x", "y", "z", "qx", "qy", "qz", "qw");

  /// Matches a unit suffix, as in `x [mm]`, `x (mm)`, `x/mm` and `x_mm`.
  private static final Pattern UNIT_PATTERN =
      Pattern.compile("(.*?)\\s*(?:[(\\[（]\\s*(.*?)\\s*[)\\]）]|[ _/](mm|cm|m|in|s|ms|us|ns))");

  private static final Pattern TIME_PATTERN =
      Pattern.compile("t|secs?|seconds|(?:.*stamp|.*time)(?:utc)?");
  private static final Pattern POSITION_PATTERN =
      Pattern.compile("(?:|t|p|tcp|.*(?:pos|position|trans|translation))([xyz])");
  private static final Pattern ORIENTATION_PATTERN =
      Pattern.compile("(?:|o|r|t?q|.*(?:quat|quaternion|ori|orientation|rot|rotation))([xyzw])");

  /// The columns of a table without a header.
  static final PoseColumns DEFAULT = of(COLUMN_NAMES);

  /// Whether `cells` include the names of the x, y and z columns.
  static boolean isHeader(List<String> cells) {
    return getColumnNames(cells).containsAll(COLUMN_NAMES.subList(1, 4));
  }

  /// Returns the cells that map to one of [#COLUMN_NAMES].
  static List<String> filterPoseCells(List<String> cells) {
    return cells.stream().filter(cell -> !getColumnName(cell).isEmpty()).toList();
  }

  /// @throws IllegalArgumentException unless `header` contains each column exactly once
  static PoseColumns of(List<String> header) {
    List<String> names = getColumnNames(header);
    // Without a recognized time column, an unrecognized first column is the time.
    if (!names.contains("time") && names.getFirst().isEmpty()) {
      names.set(0, "time");
    }
    for (String name : COLUMN_NAMES) {
      int matchCount = Collections.frequency(names, name);
      if (matchCount != 1) {
        throw new IllegalArgumentException(
            "the header has %d columns for '%s'; it must name %s once each, in any order"
                .formatted(matchCount, name, String.join(" ", COLUMN_NAMES)));
      }
    }
    List<Integer> indices = COLUMN_NAMES.stream().map(names::indexOf).toList();
    List<String> units = indices.stream().map(header::get).map(PoseColumns::getUnit).toList();
    List<String> lengthUnits =
        units.subList(1, 4).stream().filter(unit -> !unit.isEmpty()).distinct().toList();
    if (lengthUnits.size() > 1) {
      throw new IllegalArgumentException("x, y and z must have one unit, not " + lengthUnits);
    }
    return new PoseColumns(indices, units.getFirst(), String.join("", lengthUnits));
  }

  /// Returns the values of `row` in the order of [#COLUMN_NAMES].
  List<String> selectValues(List<String> row) {
    if (row.size() <= Collections.max(indices)) {
      throw new IllegalArgumentException(
          "a row needs %d values for '%s', but this has %d"
              .formatted(Collections.max(indices) + 1, String.join(" ", COLUMN_NAMES), row.size()));
    }
    return indices.stream().map(row::get).toList();
  }

  /// In `x y z w x y z`, the second x, y and z are quaternion components.
  private static List<String> getColumnNames(List<String> header) {
    List<String> names = new ArrayList<>(header.stream().map(PoseColumns::getColumnName).toList());
    int positionIndex = Collections.indexOfSubList(names, COLUMN_NAMES.subList(1, 4));
    for (int i = positionIndex + 3; positionIndex >= 0 && i < names.size(); i++) {
      if (header.get(i).matches("[xyzXYZ]") && !names.contains("q" + names.get(i))) {
        names.set(i, "q" + names.get(i));
      }
    }
    return names;
  }

  /// Returns the entry of [#COLUMN_NAMES] that `cell` maps to, or an empty string.
  private static String getColumnName(String cell) {
    Matcher unitMatcher = UNIT_PATTERN.matcher(cell.toLowerCase(Locale.ROOT));
    String normalizedName =
        (unitMatcher.matches() ? unitMatcher.group(1) : cell.toLowerCase(Locale.ROOT))
            .replaceAll("[\\s\\p{Punct}]", "");
    Matcher positionMatcher = POSITION_PATTERN.matcher(normalizedName);
    Matcher orientationMatcher = ORIENTATION_PATTERN.matcher(normalizedName);
    if (positionMatcher.matches()) {
      return positionMatcher.group(1);
    }
    if (orientationMatcher.matches()) {
      return "q" + orientationMatcher.group(1);
    }
    return TIME_PATTERN.matcher(normalizedName).matches() ? "time" : "";
  }

  private static String getUnit(String cell) {
    Matcher matcher = UNIT_PATTERN.matcher(cell.toLowerCase(Locale.ROOT));
    return matcher.matches() ? matcher.group(matcher.group(2) != null ? 2 : 3) : "";
  }
}
