package org.lotuspick.shell.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

final class ResultFormatterTest {
  record Row(String name, double score) {}

  record Report(
      Path model, long parameters, double gflops, @Nullable String note, List<Row> classes) {}

  private final Report report =
      new Report(
          Path.of("a b/best.lotus"),
          7_012_822,
          123456.78,
          null,
          List.of(new Row("pod", 0.912345), new Row("100%", 12)));

  @Test
  void formatsRecordsAsKeyValueLinesAndTables() {
    assertThat(ResultFormatter.formatText(report))
        .isEqualTo(
            """
            model: a b/best.lotus
            parameters: 7012822
            gflops: 123457
            note: -
            classes:
              name   score
              pod   0.9123
              100%      12\
            """);
  }

  @Test
  void writesJsonWithFullPrecisionAndPathsAsStrings() {
    assertThat(ResultFormatter.formatJson(report))
        .startsWith("{\"model\":\"a b/best.lotus\",\"parameters\":7012822,")
        .contains("0.912345");
  }
}
