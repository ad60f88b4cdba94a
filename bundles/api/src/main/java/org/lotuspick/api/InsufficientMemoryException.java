package org.lotuspick.api;

/// The tensors do not fit in host or GPU memory. The message names the settings to lower.
public final class InsufficientMemoryException extends LotusException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public InsufficientMemoryException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public InsufficientMemoryException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public InsufficientMemoryException withMessage(String message) {
    return new InsufficientMemoryException(message, this);
  }
}
