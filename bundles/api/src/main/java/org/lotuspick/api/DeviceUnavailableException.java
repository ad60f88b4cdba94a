package org.lotuspick.api;

/// A camera, a GPU or a peer such as rosbridge is absent or does not respond. The same request may
/// succeed later, so a robot retries it.
public final class DeviceUnavailableException extends LotusException {
  private static final long serialVersionUID = 1;

  /// Creates an exception with the one-line `message` shown to the user.
  public DeviceUnavailableException(String message) {
    super(message);
  }

  /// Creates an exception with that `message`, and a `cause` for the log.
  public DeviceUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public DeviceUnavailableException withMessage(String message) {
    return new DeviceUnavailableException(message, this);
  }
}
