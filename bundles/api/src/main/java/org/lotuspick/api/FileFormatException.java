package org.lotuspick.api;

import java.io.IOException;

/// A decoder read content that is corrupt or unsupported. [BadInputException#of] adds the file
/// name, and reports it as invalid input instead of an I/O failure.
public final class FileFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /// @param message the cause, without the file name
  public FileFormatException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public FileFormatException(String message, Throwable cause) {
    super(message, cause);
  }
}
