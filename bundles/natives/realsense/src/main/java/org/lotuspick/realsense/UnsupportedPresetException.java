package org.lotuspick.realsense;

import java.io.IOException;

/// The connected camera cannot use the configured preset, so reopening it cannot succeed.
final class UnsupportedPresetException extends IOException {
  private static final long serialVersionUID = 1;

  UnsupportedPresetException(String message) {
    super(message);
  }
}
