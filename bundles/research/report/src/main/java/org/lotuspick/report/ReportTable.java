package org.lotuspick.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.support.io.Csv;

/// A table that can be formatted as CSV, LaTeX or plain text.
public final class ReportTable {
  private static final Map<String, String> LATEX_ESCAPES =
      Map.of(
          "\\", "\\textbackslash{}",
          "~", "\\textasciitilde{}",
          "^", "\\textasciicircum{}",
          "<", "\\textless{}",
          ">", "\\textgreater{}",
          "|", "\\textbar{}",
          // After a row terminator, LaTeX would parse these two as its optional arguments.
          "[", "{[}",
          "*", "{*}");

  private final String name;
  private final String caption;
  private final List<String> headings;
  private final List<Map<String, TableCell>> rows;

  /// Omits columns that are empty in every row.
  ///
  /// @param name the stem of its file names
  /// @param rows each with the same headings, in order
  ReportTable(String name, String caption, List<Map<String, TableCell>> rows) {
    this.name = name;
    this.caption = caption;
    this.rows = rows;
    headings =
        rows.stream()
            .flatMap(row -> row.keySet().stream())
            .distinct()
            .filter(heading -> streamColumn(heading).anyMatch(cell -> cell.value() != null))
            .toList();
  }

  public String getName() {
    return name;
  }

  public String getCaption() {
    return caption;
  }

  public List<String> getHeadings() {
    return headings;
  }

  /// Returns the cells as human-readable strings.
  public List<List<String>> formatRows() {
    return getCells().stream()
        .map(row -> row.stream().map(cell -> cell.format(text -> text, " ± ")).toList())
        .toList();
  }

  /// Returns machine-readable rows: unrounded means, each followed by its `sd` column, if any.
  public List<Map<String, @Nullable Object>> toRecords() {
    List<String> deviationHeadings = headings.stream().filter(this::hasStandardDeviation).toList();
    List<Map<String, @Nullable Object>> records = new ArrayList<>();
    for (Map<String, TableCell> row : rows) {
      Map<String, @Nullable Object> record = new LinkedHashMap<>();
      for (String heading : headings) {
        record.put(heading, getCell(row, heading).value());
        if (deviationHeadings.contains(heading)) {
          record.put(heading + " sd", getCell(row, heading).deviation());
        }
      }
      records.add(record);
    }
    return records;
  }

  List<List<TableCell>> getCells() {
    return rows.stream()
        .map(row -> headings.stream().map(heading -> getCell(row, heading)).toList())
        .toList();
  }

  boolean isNumeric(String heading) {
    return streamColumn(heading).anyMatch(TableCell::isNumeric);
  }

  boolean hasStandardDeviation(String heading) {
    return streamColumn(heading).anyMatch(cell -> cell.deviation() != null);
  }

  String toCsv() {
    return Csv.formatTable(toRecords(), Csv.Quoting.ALL_TEXT);
  }

  /// Returns a `tabular` environment for the `booktabs` package.
  String toLatex() {
    StringBuilder latex = new StringBuilder("% " + escapeLatex(caption) + "\n\\begin{tabular}{");
    headings.forEach(heading -> latex.append(isNumeric(heading) ? 'r' : 'l'));
    latex.append("}\n\\toprule\n");
    latex.append(formatLatexLine(headings.stream().map(TableCell::of))).append("\\midrule\n");
    getCells().forEach(row -> latex.append(formatLatexLine(row.stream())));
    return latex.append("\\bottomrule\n\\end{tabular}\n").toString();
  }

  private Stream<TableCell> streamColumn(String heading) {
    return rows.stream().map(row -> getCell(row, heading));
  }

  private static TableCell getCell(Map<String, TableCell> row, String heading) {
    return row.getOrDefault(heading, TableCell.EMPTY);
  }

  private static String formatLatexLine(Stream<TableCell> cells) {
    return cells
        .map(cell -> cell.format(ReportTable::escapeLatex, " $\\pm$ "))
        .collect(Collectors.joining(" & ", "", " \\\\\n"));
  }

  private static String escapeLatex(String text) {
    return Pattern.compile("[\\\\~^<>|\\[*{}$&#_%]")
        .matcher(text.replaceAll("\\p{Cntrl}", " "))
        .replaceAll(match ->
            Matcher.quoteReplacement(
                LATEX_ESCAPES.getOrDefault(match.group(), "\\" + match.group())));
  }
}
