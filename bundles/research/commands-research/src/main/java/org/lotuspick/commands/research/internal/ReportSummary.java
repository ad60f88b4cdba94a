package org.lotuspick.commands.research.internal;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.lotuspick.report.ReportTable;
import org.lotuspick.report.ReportWriter;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;

/// Prints the summary tables of a report as text, or as JSON rows by table name.
public record ReportSummary(ReportWriter.Report report) implements Printable {
  /// The output of `--json`.
  ///
  /// @param report the path of the HTML file
  public record Json(
      String report,
      Map<String, List<Map<String, @Nullable Object>>> tables,
      List<String> notices) {}

  @JsonValue
  public Json toJson() {
    Map<String, List<Map<String, @Nullable Object>>> tables = new LinkedHashMap<>();
    report.summaryTables().forEach(table -> tables.put(table.getName(), table.toRecords()));
    return new Json(report.htmlFile().toString(), tables, report.notices());
  }

  @Override
  public String text() {
    StringJoiner text = new StringJoiner("\n\n");
    for (ReportTable reportTable : report.summaryTables()) {
      TextTable table = new TextTable(reportTable.getHeadings().toArray(String[]::new));
      reportTable.formatRows().forEach(row -> table.addRow(row.toArray()));
      text.add(reportTable.getCaption() + "\n" + table);
    }
    report.notices().forEach(text::add);
    return text.add(report.htmlFile().toString()).toString();
  }
}
