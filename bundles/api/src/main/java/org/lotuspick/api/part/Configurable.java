package org.lotuspick.api.part;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/// A part that is configured through [Options].
@ConsumerType
public interface Configurable {
  /// The options that `help` and tab completion show. A key that the part reads without declaring
  /// it is valid too.
  default List<OptionSpec<?>> listOptions() {
    return List.of();
  }
}
