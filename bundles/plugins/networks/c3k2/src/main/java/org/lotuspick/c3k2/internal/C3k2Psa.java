package org.lotuspick.c3k2.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Chains pairs of a bottleneck and a [PsaLayer]. A pair counts as two units of depth.
@Component
@Part(
    name = "c3k2-psa",
    summary = "YOLO26's last fusion: a chain of bottlenecks with self-attention")
public final class C3k2Psa implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    return CrossStageUnits.applyChain(
        x,
        scope,
        spec.width(),
        Math.ceilDiv(spec.depth(), 2),
        (input, unitScope) ->
            PsaLayer.apply(
                CrossStageUnits.applyBottleneck(
                    input, unitScope, input.channels() / 2, spec.residual()),
                unitScope.child("psa")));
  }
}
