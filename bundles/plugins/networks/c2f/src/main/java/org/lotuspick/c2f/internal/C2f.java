package org.lotuspick.c2f.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Splits the channels, chains bottlenecks on the second half, and concatenates all outputs.
@Component
@Part(name = "c2f", summary = "Cross-stage bottlenecks with all outputs concatenated")
public final class C2f implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    int hiddenChannelCount = spec.width() / 2;
    Tensor projection = scope.cbs("split", x, spec.width(), 1);
    List<Tensor> outputs = new ArrayList<>(List.of(projection));
    Tensor mainBranch = projection.slice(1, hiddenChannelCount, 2 * hiddenChannelCount);
    for (int i = 0; i < spec.depth(); i++) {
      Scope unitScope = scope.child("chain" + i);
      Tensor residual =
          unitScope.cbs(
              "second",
              unitScope.cbs("first", mainBranch, hiddenChannelCount, 3),
              hiddenChannelCount,
              3);
      mainBranch = spec.residual() ? mainBranch.plus(residual) : residual;
      outputs.add(mainBranch);
    }
    return scope.cbs("gather", Tensor.concat(1, outputs), spec.width(), 1);
  }
}
