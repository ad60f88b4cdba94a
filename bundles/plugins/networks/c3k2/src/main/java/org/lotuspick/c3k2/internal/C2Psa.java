package org.lotuspick.c3k2.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Half of the channels pass through [PsaLayer]s, and the other half bypass them.
@Component
@Part(name = "c2psa", summary = "Cross-stage partial self-attention")
public final class C2Psa implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    int hiddenChannelCount = spec.width() / 2;
    Tensor projection = scope.cbs("split", x, spec.width(), 1);
    Tensor mainBranch = projection.slice(1, hiddenChannelCount, spec.width());
    for (int i = 0; i < spec.depth(); i++) {
      mainBranch = PsaLayer.apply(mainBranch, scope.child("layer" + i));
    }
    Tensor bypassBranch = projection.slice(1, 0, hiddenChannelCount);
    return scope.cbs("gather", Tensor.concat(1, bypassBranch, mainBranch), spec.width(), 1);
  }
}
