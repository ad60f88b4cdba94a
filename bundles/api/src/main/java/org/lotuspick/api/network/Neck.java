package org.lotuspick.api.network;

import java.util.List;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// Fuses a backbone's pyramid levels.
@Role("neck")
@ConsumerType
public interface Neck extends Configurable {
  /// Returns consecutive levels, finest first.
  ///
  /// @param levels consecutive, finest first
  /// @param minLevel the number of the first level to return
  /// @param maxLevel the number of the last level to return
  List<Level> apply(List<Level> levels, int minLevel, int maxLevel, Scope scope, Options options);
}
