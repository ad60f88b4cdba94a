package org.lotuspick.api.camera;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/// An open frame source. Not thread-safe.
@ConsumerType
public interface FrameStream extends AutoCloseable {
  /// Whether frames arrive in real time, so that a slow reader gets the latest and the others are
  /// dropped. Any other stream returns each frame exactly once.
  boolean live();

  /// The next frame; empty if `timeout` expires, or if the stream has [ended][#ended].
  ///
  /// @throws org.lotuspick.api.BadInputException if that frame is corrupt. The stream has then
  ///   skipped it or ended, so the reader may continue.
  /// @throws org.lotuspick.api.DeviceUnavailableException if the camera has disconnected
  Optional<Frame> next(Duration timeout) throws InterruptedException;

  /// Returns and clears the pending user notices, such as for skipped files.
  default List<String> takeNotices() {
    return List.of();
  }

  /// Whether the end of the stream has been reached.
  boolean ended();

  @Override
  void close();
}
