package org.lotuspick.api;

/// A loss or a gradient is not finite. The weights in memory are then invalid.
public final class DivergenceException extends LotusException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public DivergenceException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public DivergenceException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public DivergenceException withMessage(String message) {
    return new DivergenceException(message, this);
  }
}
