package org.lotuspick.slimneck.internal;

import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// A cross-stage block whose bottlenecks are two GSConvs in parallel with a 1x1 shortcut.
@Component
@Part(name = "vov-gscsp", summary = "Cross-stage partial GSConv bottlenecks")
public final class VovGscsp implements Block {
  @Override
  public Tensor apply(Tensor x, Scope scope, Spec spec) {
    int hiddenChannelCount = spec.width() / 2;
    Tensor mainBranch = scope.cbs("enter", x, hiddenChannelCount, 1);
    for (int i = 0; i < spec.depth(); i++) {
      Scope unitScope = scope.child("unit" + i);
      Tensor reducedFeatures =
          GsConv.applyGsConv(
              mainBranch,
              unitScope.child("narrow"),
              Spec.conv(hiddenChannelCount / 2, 1, 1),
              Tensor::silu);
      Tensor expandedFeatures =
          GsConv.applyGsConv(
              reducedFeatures,
              unitScope.child("widen"),
              Spec.conv(hiddenChannelCount, 3, 1),
              UnaryOperator.identity());
      mainBranch =
          expandedFeatures.plus(
              unitScope.convNorm("shortcut", mainBranch, Conv.of(hiddenChannelCount, 1)));
    }
    // Not `leave`: C3 concatenates in the opposite order, so its weights must not be transferred.
    return scope.cbs(
        "join",
        Tensor.concat(1, scope.cbs("bypass", x, hiddenChannelCount, 1), mainBranch),
        spec.width(),
        1);
  }
}
