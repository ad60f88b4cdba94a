package org.lotuspick.filesources.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.support.io.Csv;

/// A row of a numeric table in delimited text.
///
/// @param lineNumber the 1-based line on which the row ends
/// @param isComment whether the row starts with `#`, which is stripped from `cells`
record TableRow(long lineNumber, List<String> cells, boolean isComment) {
  private static final Pattern SEPARATOR_PATTERN =
      Pattern.compile("\\s*[,;]\\s*|\\s+(?![(\\[\\s])");
  private static final Pattern COMMENT_PREFIX_PATTERN = Pattern.compile("^#+\\s*(?:[^:,;]*:\\s*)?");
  private static final int SAMPLE_LINE_COUNT = 100;

  /// Calls `action` for each non-blank row. The delimiter is the first of `;`, tab, `|` and `,`
  /// that yields `columnCount` cells on a line; a row with fewer is also split at whitespace.
  static void forEach(String text, int columnCount, Consumer<TableRow> action) throws IOException {
    List<String> sampleLines =
        text.lines().filter(line -> !line.startsWith("#")).limit(SAMPLE_LINE_COUNT).toList();
    char delimiter =
        Stream.of(';', '\t', '|', ',')
            .filter(candidate ->
                sampleLines.stream()
                    .anyMatch(line ->
                        line.chars().filter(c -> c == candidate).count() >= columnCount - 1))
            .findFirst()
            .orElse('\0');
    Csv.forEachRow(
        text,
        delimiter,
        (rawCells, lineNumber) -> {
          List<String> cells =
              rawCells.stream().map(String::strip).collect(Collectors.toCollection(ArrayList::new));
          boolean isComment = cells.getFirst().startsWith("#");
          cells.set(0, COMMENT_PREFIX_PATTERN.matcher(cells.getFirst()).replaceFirst(""));
          if (cells.size() < columnCount) {
            cells =
                SEPARATOR_PATTERN.splitAsStream(String.join(",", cells).replace("\"", "")).toList();
          }
          if (!cells.stream().allMatch(String::isEmpty)) {
            action.accept(new TableRow(lineNumber, cells, isComment));
          }
        });
  }

  /// Returns the number of non-empty cells.
  long countValues() {
    return cells.stream().filter(cell -> !cell.isEmpty()).count();
  }
}
