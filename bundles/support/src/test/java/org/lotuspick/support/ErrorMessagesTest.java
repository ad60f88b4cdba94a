package org.lotuspick.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.DivergenceException;

class ErrorMessagesTest {
  @Test
  void showsClassNameOnlyForInternalError() {
    assertThat(ErrorMessages.formatLine(new DivergenceException("the loss\n  is NaN")))
        .isEqualTo("the loss is NaN");
    assertThat(
            ErrorMessages.formatLine(
                new CompletionException(
                    new UncheckedIOException(new NoSuchFileException("a.txt")))))
        .isEqualTo("a.txt: no such file or directory");
    assertThat(ErrorMessages.formatLine(new OutOfMemoryError("heap"))).contains("-Xmx");
    assertThat(ErrorMessages.formatLine(new IllegalStateException("closed")))
        .isEqualTo("java.lang.IllegalStateException: closed");
    assertThat(ErrorMessages.formatLastLine(new IllegalStateException("traceback\ncause\n")))
        .isEqualTo("cause");
  }
}
