package org.lotuspick.api.network;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// Reweights a feature map. The recipe attaches it to sites by pattern.
@Role("attention")
@ConsumerType
public interface Attention extends Configurable {
  /// Returns a tensor of the same shape as `x`.
  Tensor apply(Tensor x, Scope scope, Options options);
}
