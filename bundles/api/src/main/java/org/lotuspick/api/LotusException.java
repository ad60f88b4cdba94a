package org.lotuspick.api;

/// An expected failure. Its message is the only line shown to the user, and its type alone decides
/// the exit status and whether to retry. Any other runtime exception is a defect.
///
/// The kinds are [BadInputException], [IoFailureException], [DeviceUnavailableException],
/// [InsufficientMemoryException] and [DivergenceException].
public abstract class LotusException extends RuntimeException {
  private static final long serialVersionUID = 1;

  LotusException(String message) {
    super(message);
  }

  LotusException(String message, Throwable cause) {
    super(message, cause);
  }

  /// Returns an error of the same kind with `message`, and with this one as its cause.
  public abstract LotusException withMessage(String message);

  /// Returns an error of the same kind whose message starts with `location`, such as a file.
  public LotusException withLocation(Object location) {
    return withMessage(location + ": " + getMessage());
  }
}
