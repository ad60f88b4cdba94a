package org.lotuspick.api.camera;

import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A provider of the robot's flange poses: a topic or a trajectory file.
@Role("pose-source")
@ConsumerType
public interface PoseSource extends Configurable {
  /// Whether this part handles `source`, a user-supplied address or path.
  boolean accepts(String source);

  /// Subscribes or reads the file. It must read all of its keys from `options` before it returns.
  PoseStream open(String source, Options options);
}
