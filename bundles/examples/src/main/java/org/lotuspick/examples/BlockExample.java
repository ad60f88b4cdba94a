package org.lotuspick.examples;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Use it with `--set neck.conv=NAME`, `neck.fuse=NAME` or `backbone.stage=NAME`.
@Component
@Part(name = "example", summary = "A convolution, then a depthwise correction")
public final class BlockExample implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    Tensor y =
        scope
            .convNorm("dense", x, Conv.of(spec.width(), spec.kernel()).withStride(spec.stride()))
            .silu();
    return y.plus(
        scope.convNorm("depthwise", y, Conv.of(spec.width(), 3).withGroups(spec.width())).silu());
  }
}
