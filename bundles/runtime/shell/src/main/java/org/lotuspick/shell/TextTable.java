package org.lotuspick.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A text table with aligned columns. Numeric columns are right-aligned.
public final class TextTable {
  private static final Pattern NUMBER_PATTERN = Pattern.compile("(-?[\\d.,]*%?)");

  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(String... headers) {
    rows.add(List.of(headers));
  }

  /// Adds a row; `cells` has one value per header.
  public TextTable addRow(Object... cells) {
    rows.add(Stream.of(cells).map(String::valueOf).toList());
    return this;
  }

  @Override
  public String toString() {
    String rowFormat =
        IntStream.range(0, rows.getFirst().size())
            .mapToObj(this::getColumnFormat)
            .collect(Collectors.joining("  "));
    return rows.stream()
        .map(row -> rowFormat.formatted(row.toArray()).stripTrailing())
        .collect(Collectors.joining("\n"));
  }

  private String getColumnFormat(int columnIndex) {
    int width = rows.stream().mapToInt(row -> row.get(columnIndex).length()).reduce(1, Math::max);
    boolean isNumeric =
        rows.stream()
            .skip(1)
            .allMatch(row -> NUMBER_PATTERN.matcher(row.get(columnIndex)).matches());
    return (isNumeric ? "%" : "%-") + width + "s";
  }
}
