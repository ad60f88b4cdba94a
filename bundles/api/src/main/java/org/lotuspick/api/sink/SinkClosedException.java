package org.lotuspick.api.sink;

import java.io.IOException;

/// The receiver is closed and cannot be reconnected, as with a broken pipe. A foreground `robot`
/// command exits once all of its sinks have thrown this.
public final class SinkClosedException extends IOException {
  private static final long serialVersionUID = 1;

  /// @param message names the destination
  public SinkClosedException(String message, IOException cause) {
    super(message, cause);
  }
}
