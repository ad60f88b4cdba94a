package org.lotuspick.api.camera;

import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A provider of frame streams: a camera, a file format or a simulation.
@Role("source")
@ConsumerType
public interface FrameSource extends Configurable {
  /// Whether this part handles `source`, a user-supplied name or path. It must be fast, open no
  /// device and not throw. No two parts should accept the same string.
  boolean accepts(String source);

  /// Whether its frames come from a physical camera, for which no default model is assumed.
  default boolean isCamera() {
    return false;
  }

  /// Opens a stream. It must read all of its keys from `options` before it returns.
  ///
  /// A robot keeps reopening a camera, unless the first attempt throws an
  /// [org.lotuspick.api.part.InvalidOptionException], as [Options#invalid] creates.
  ///
  /// @throws org.lotuspick.api.BadInputException if the source is invalid or missing
  /// @throws org.lotuspick.api.DeviceUnavailableException if the camera is not connected
  FrameStream open(String source, Options options);
}
