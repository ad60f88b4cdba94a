package org.lotuspick.c3k2.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Chains narrow bottlenecks; from a width multiplier of 1 (scale m), C3k units instead.
@Component
@Part(
    name = "c3k2",
    summary = "YOLO11's stage: a chain of bottlenecks, or of C3k units from scale m")
public final class C3k2 implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    return CrossStageUnits.applyChain(
        x,
        scope,
        spec.width(),
        spec.depth(),
        (input, unitScope) ->
            scope.scale().width() >= 1
                ? CrossStageUnits.applyC3k(input, unitScope, spec.residual())
                : CrossStageUnits.applyBottleneck(
                    input, unitScope, input.channels() / 2, spec.residual()));
  }
}
