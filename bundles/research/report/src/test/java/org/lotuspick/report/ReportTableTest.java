package org.lotuspick.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTableTest {
  private static ReportTable createTable(String text) {
    Map<String, TableCell> row = new LinkedHashMap<>();
    row.put("Class", TableCell.of(text));
    row.put("Unused", TableCell.EMPTY);
    row.put("Gain", TableCell.of(SampleStatistics.of(Stream.of(-0.25, -0.5, -0.75)), "%.2f"));
    return new ReportTable("name", "Caption\n\\input{x}", List.of(row));
  }

  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+ CBAM", "-2", "@SUM(A1)", "\t=1", " =1", "\r=1"})
  void escapesCsvFormulaPrefixes(String text) {
    assertThat(createTable(text).toCsv())
        .isEqualTo("\"Class\",\"Gain\",\"Gain sd\"\n\"'" + text + "\",-0.5,0.25\n");
  }

  @Test
  void escapesCsvQuotes() {
    assertThat(createTable("a\",=1").toCsv()).endsWith("\n\"a\"\",=1\",-0.5,0.25\n");
  }

  @Test
  void escapesLatexSpecialCharacters() {
    assertThat(createTable("[\\input{a_b}] & 5% $#^~\n*").toLatex())
        .isEqualTo(
            """
            % Caption \\textbackslash{}input\\{x\\}
            \\begin{tabular}{lr}
            \\toprule
            Class & Gain \\\\
            \\midrule
            {[}\\textbackslash{}input\\{a\\_b\\}] \\& 5\\% \\$\\#\\textasciicircum{}\\textasciitilde{} {*} & -0.50 $\\pm$ 0.25 \\\\
            \\bottomrule
            \\end{tabular}
            """);
  }
}
