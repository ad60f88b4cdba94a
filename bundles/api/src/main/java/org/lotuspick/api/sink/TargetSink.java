package org.lotuspick.api.sink;

import java.nio.file.Path;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A type of destination for targets: a file, a topic or a web page.
@Role("sink")
@ConsumerType
public interface TargetSink extends Configurable {
  /// Creates an outlet. It must read all of its keys from `options`, and not block on a peer.
  ///
  /// @param baseDirectory the directory against which relative paths in `options` are resolved
  /// @throws org.lotuspick.api.BadInputException if `options` are invalid
  Outlet open(Options options, Path baseDirectory);
}
