package org.lotuspick.shell.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.felix.service.command.Converter;
import org.junit.jupiter.api.Test;

final class ResultConverterTest {
  record Row(String name) {}

  @Test
  void formatsOnlyNonEmptyListsOfResults() {
    ResultConverter converter = new ResultConverter();
    assertThat(converter.format(List.of(new Row("pod")), Converter.LINE, converter))
        .isEqualTo("name\npod");
    assertThat(converter.format(List.of("pod"), Converter.LINE, converter)).isNull();
    assertThat(converter.format(List.of(), Converter.LINE, converter)).isNull();
  }
}
