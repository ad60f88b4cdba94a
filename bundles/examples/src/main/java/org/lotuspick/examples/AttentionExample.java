package org.lotuspick.examples;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Gates each channel by the global means of all channels. A gate is initially 1, so this can be
/// swapped into a trained network without changing its output.
@Component
@Part(name = "example", summary = "A gate on channels")
public final class AttentionExample implements Attention {
  @Override
  public Tensor apply(Tensor x, Scope scope, Options options) {
    return x.times(scope.gate("gate", x.meanOverPixels(), x.channels()));
  }
}
