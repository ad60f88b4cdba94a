package org.lotuspick.support.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.FileFormatException;

/// Reads and writes comma-separated values.

public final class Csv {
  private Csv() {}

  /// Which cells are written in quotes.
  public enum Quoting {
    WHERE_NEEDED,
    ALL_TEXT
  }

  /// Formats a header with the keys of all `rows`, and a line for each row. An absent or null value
  /// is an empty cell.
  public static String formatTable(
      List<? extends Map<String, ? extends @Nullable Object>> rows, Quoting quoting) {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setQuoteMode(quoting == Quoting.ALL_TEXT ? QuoteMode.NON_NUMERIC : QuoteMode.MINIMAL)
            .get();
    List<String> columns = rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
    StringBuilder table = new StringBuilder(formatLine(format, columns));
    for (var row : rows) {
      List<@Nullable Object> cells = new ArrayList<>();
      columns.forEach(column -> cells.add(row.get(column)));
      table.append(formatLine(format, cells));
    }
    return table.toString();
  }

  /// Calls `action` with the cells and the line number of each row of `text`.
  public static void forEachRow(String text, char delimiter, ObjLongConsumer<List<String>> action)
      throws IOException {
    CSVFormat format =
        CSVFormat.DEFAULT.builder().setDelimiter(delimiter).setTrailingData(true).get();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord record : parser) {
        action.accept(record.toList(), parser.getCurrentLineNumber());
      }
    } catch (UncheckedIOException e) {
      throw new FileFormatException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
    }
  }

  private static String formatLine(CSVFormat format, List<? extends @Nullable Object> cells) {
    Object[] values = cells.toArray();
    // Spreadsheets evaluate a cell that starts like a formula, even if quoted, unless it is
    // prefixed with an apostrophe.
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof String text) {
        values[i] = text.replaceFirst("^(?=\\s*[=+@-])", "'");
      }
    }
    return format.format(values) + "\n";
  }
}
