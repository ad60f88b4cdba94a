package org.lotuspick.shell.internal;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.IoFailureException;

/// A session's standard output. It retains the cause of a failed write, which a plain `PrintStream`
/// discards.
final class CheckedPrintStream extends PrintStream {
  private @Nullable IOException writeError;

  CheckedPrintStream(OutputStream destination) {
    super(destination, true, StandardCharsets.UTF_8);
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      writeError = e;
    }
  }

  /// Whether a write has failed that [#throwIfWriteFailed] has not reported yet.
  @Override
  public synchronized boolean checkError() {
    return writeError != null;
  }

  /// Throws if a write has failed, and clears the error.
  synchronized void throwIfWriteFailed() {
    IOException cause = writeError;
    writeError = null;
    if (cause != null) {
      throw new IoFailureException("standard output: " + cause.getMessage(), cause);
    }
  }
}
