package org.lotuspick.api.sink;

import java.io.IOException;
import java.util.Optional;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.vision.Image;
import org.osgi.annotation.versioning.ConsumerType;

/// An open sink. Not thread-safe. After a failure it is retried with a later frame, never with the
/// same one.
@ConsumerType
public interface Outlet extends AutoCloseable {
  /// A user-facing description of the destination.
  String destination();

  /// Whether the receiver is sent the `inferred` flag. If not, inferred targets are passed to this
  /// outlet without a grasp pose.
  default boolean flagsInferredDepth() {
    return false;
  }

  /// The base frame name sent to the receiver, if any. It must match that of the poses.
  default Optional<String> baseFrame() {
    return Optional.empty();
  }

  /// Prepares for [#send]. Slow operations belong here, because the age of the targets is checked
  /// afterwards.
  default void connect() throws IOException, InterruptedException {}

  /// Sends one frame's targets, even if there are none. It does not queue frames.
  void send(Image image, Picks picks) throws IOException, InterruptedException;

  @Override
  void close();
}
