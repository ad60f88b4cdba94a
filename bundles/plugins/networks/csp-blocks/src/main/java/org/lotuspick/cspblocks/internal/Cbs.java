package org.lotuspick.cspblocks.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// The default block wherever a recipe selects a convolution by name.
@Component
@Part(name = "cbs", summary = "Convolution, batch norm and SiLU")
public final class Cbs implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    return scope
        .convNorm("conv", x, Conv.of(spec.width(), spec.kernel()).withStride(spec.stride()))
        .silu();
  }
}
