package org.lotuspick.cspblocks.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Half of the channels pass through bottlenecks, and the other half bypass them.
@Component
@Part(name = "c3", summary = "Cross-stage partial bottlenecks")
public final class C3 implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    int hiddenChannelCount = spec.width() / 2;
    Tensor mainBranch = scope.cbs("enter", x, hiddenChannelCount, 1);
    for (int i = 0; i < spec.depth(); i++) {
      Scope unitScope = scope.child("unit" + i);
      Tensor residual =
          unitScope.cbs(
              "second",
              unitScope.cbs("first", mainBranch, hiddenChannelCount, 1),
              hiddenChannelCount,
              3);
      mainBranch = spec.residual() ? mainBranch.plus(residual) : residual;
    }
    return scope.cbs(
        "leave",
        Tensor.concat(1, mainBranch, scope.cbs("bypass", x, hiddenChannelCount, 1)),
        spec.width(),
        1);
  }
}
