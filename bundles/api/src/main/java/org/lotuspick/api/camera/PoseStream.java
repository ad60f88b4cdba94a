package org.lotuspick.api.camera;

import java.time.Instant;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/// An open pose source. Most implementations interpolate between recent poses.
@ConsumerType
public interface PoseStream extends AutoCloseable {
  /// The flange pose in the base frame at `timestamp`; empty unless there are samples shortly
  /// before and after it. A real-time stream may block briefly for the later sample.
  Optional<Pose> at(Instant timestamp);

  /// The name of the base frame, if the stream specifies one.
  default Optional<String> baseFrame() {
    return Optional.empty();
  }

  @Override
  default void close() {}
}
