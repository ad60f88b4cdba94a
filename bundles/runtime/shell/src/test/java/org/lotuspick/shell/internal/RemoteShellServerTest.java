package org.lotuspick.shell.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

final class RemoteShellServerTest {
  @Test
  void keepsAcceptingAfterErrorUntilSocketIsClosed() {
    Iterator<IOException> errors =
        List.of(new IOException("Too many open files"), new ClosedChannelException()).iterator();
    RemoteShellServer.acceptUntilClosed(
        () -> {
          throw errors.next();
        },
        Duration.ZERO);
    assertThat(errors).isExhausted();
  }
}
