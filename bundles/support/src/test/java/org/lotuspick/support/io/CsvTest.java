package org.lotuspick.support.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CsvTest {
  @Test
  void writesUnionOfColumnsWithEmptyCellsForAbsentValues() {
    List<Map<String, Object>> rows = List.of(Map.of("a", 1), Map.of("b,c", -0.5f));
    assertThat(Csv.formatTable(rows, Csv.Quoting.WHERE_NEEDED)).isEqualTo("a,\"b,c\"\n1,\n,-0.5\n");
    assertThat(Csv.formatTable(rows, Csv.Quoting.ALL_TEXT)).isEqualTo("\"a\",\"b,c\"\n1,\n,-0.5\n");
  }
}
