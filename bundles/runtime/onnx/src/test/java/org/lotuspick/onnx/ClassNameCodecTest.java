package org.lotuspick.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ClassNameCodecTest {
  @Test
  void parsesPythonEscapesAndBothQuotes() {
    assertThat(
            ClassNameCodec.parseNames(
                "{0: 'a, b', 1: \"it's\", 2: 'x\\xa0\\'\\\\', 3: '莲蓬\\U0001f353'}"))
        .containsExactly("a, b", "it's", "x\u00a0'\\", "莲蓬🍓");
  }

  @Test
  void ordersNamesByKey() {
    assertThat(ClassNameCodec.parseNames("{1: 'stalk', 0: 'pod'}")).containsExactly("pod", "stalk");
  }

  @Test
  void parsesWhatItFormats() {
    List<String> names = List.of("pod", "\"$1\"", "a\\b\n", "}, 7: '", "🍓");

    assertThat(ClassNameCodec.parseNames(ClassNameCodec.formatJsonList(names))).isEqualTo(names);
    assertThat(ClassNameCodec.parseNames(ClassNameCodec.formatPythonDict(names))).isEqualTo(names);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "{1: 'a'}", "{0: 'a', 2: 'b'}", "{0: 'a', 1: b}", "{0: 'a'"})
  void returnsNoNamesForMalformedText(String text) {
    assertThat(ClassNameCodec.parseNames(text)).isEmpty();
  }
}
