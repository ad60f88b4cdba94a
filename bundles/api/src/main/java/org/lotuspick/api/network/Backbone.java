package org.lotuspick.api.network;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// Extracts a feature pyramid from an image.
@Role("backbone")
@ConsumerType
public interface Backbone extends Configurable {
  /// Returns consecutive levels, finest first.
  ///
  /// @param image RGB from 0 to 1
  List<Level> apply(Tensor image, Scope scope, Options options);

  /// Maps `parameterName` from the published PyTorch weights to a name relative to the backbone's
  /// scope. Batch norm parameters are already renamed to `scale`, `shift`, `mean` and `variance`.
  default String placeOf(String parameterName) {
    return parameterName;
  }
}
