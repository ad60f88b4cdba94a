package org.lotuspick.c3k2.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Chains C3k units at every scale.
@Component
@Part(name = "c3k2-deep", summary = "YOLO11's deep stage: a chain of C3k units")
public final class C3k2Deep implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    return CrossStageUnits.applyChain(
        x,
        scope,
        spec.width(),
        spec.depth(),
        (input, unitScope) -> CrossStageUnits.applyC3k(input, unitScope, spec.residual()));
  }
}
