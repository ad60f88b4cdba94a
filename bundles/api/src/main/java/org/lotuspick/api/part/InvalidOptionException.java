package org.lotuspick.api.part;

import org.lotuspick.api.BadInputException;

/// An option is invalid, missing or unknown. No retry can succeed, so a robot does not start when a
/// camera source throws this.
public final class InvalidOptionException extends BadInputException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public InvalidOptionException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public InvalidOptionException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public InvalidOptionException withMessage(String message) {
    return new InvalidOptionException(message, this);
  }
}
