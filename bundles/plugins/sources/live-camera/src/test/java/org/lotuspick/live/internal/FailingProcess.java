package org.lotuspick.live.internal;

import java.io.InputStream;
import java.io.OutputStream;

/// A process whose standard output throws an unchecked `failure` on the first read.
final class FailingProcess extends Process {
  private final Throwable failure;
  boolean isDestroyed;

  FailingProcess(Throwable failure) {
    this.failure = failure;
  }

  @Override
  @SuppressWarnings("InputStreamSlowMultibyteRead") // No read succeeds.
  public InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() {
        if (failure instanceof Error error) {
          throw error;
        }
        throw (RuntimeException) failure;
      }
    };
  }

  @Override
  public OutputStream getOutputStream() {
    return OutputStream.nullOutputStream();
  }

  @Override
  public InputStream getErrorStream() {
    return InputStream.nullInputStream();
  }

  @Override
  public int waitFor() {
    return 0;
  }

  @Override
  public int exitValue() {
    return 0;
  }

  @Override
  public void destroy() {
    isDestroyed = true;
  }
}
