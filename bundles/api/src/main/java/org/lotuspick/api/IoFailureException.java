package org.lotuspick.api;

/// The operating system failed to read or write, as on a full disk or a closed pipe. It is a
/// subtype because [BadInputException#of] returns it, and plug-ins catch that type for file errors.
public final class IoFailureException extends BadInputException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public IoFailureException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public IoFailureException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public IoFailureException withMessage(String message) {
    return new IoFailureException(message, this);
  }
}
