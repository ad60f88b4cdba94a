package org.lotuspick.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.part.InvalidOptionException;

class LotusExceptionTest {
  @Test
  void keepsKindWhenLocationIsAdded() {
    for (LotusException error :
        List.of(
            new BadInputException("cause"),
            new InvalidOptionException("cause"),
            new IoFailureException("cause"),
            new DeviceUnavailableException("cause"),
            new InsufficientMemoryException("cause"),
            new DivergenceException("cause"))) {
      assertThat(error.withLocation(Path.of("a.yaml")))
          .isExactlyInstanceOf(error.getClass())
          .hasMessage("a.yaml: cause")
          .hasCause(error);
    }
  }

  @Test
  void classifiesFileErrorByTypeOfCause() {
    Path file = Path.of("a.png");
    assertThat(BadInputException.of(file, new IOException("No space left on device")))
        .isExactlyInstanceOf(IoFailureException.class);
    assertThat(BadInputException.of(file, new NoSuchFileException("a.png")))
        .isExactlyInstanceOf(BadInputException.class);
    assertThat(BadInputException.of(file, new FileFormatException("truncated")))
        .isExactlyInstanceOf(BadInputException.class)
        .hasMessage("a.png: truncated");
  }
}
