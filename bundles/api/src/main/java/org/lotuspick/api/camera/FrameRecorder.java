package org.lotuspick.api.camera;

import java.nio.file.Path;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// An output format for frames. The part `rgbd-folder` writes RGB-D directories.
@Role("recorder")
@ConsumerType
public interface FrameRecorder {
  /// Starts a recording at `destination`. It never overwrites or appends to an existing one.
  Recording start(Path destination);

  /// An open recording. Added frames persist even if the process terminates before `close`.
  @ConsumerType
  interface Recording extends AutoCloseable {
    /// Saves `frame` with its depth, timestamp, flange pose, labels and ground truth, if present.
    void add(Frame frame);

    @Override
    void close();
  }
}
