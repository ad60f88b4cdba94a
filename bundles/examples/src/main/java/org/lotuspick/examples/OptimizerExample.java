package org.lotuspick.examples;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Use it with `--set optimizer=NAME`.
@Component
@Part(name = "example", summary = "Gradient descent with classical momentum")
public final class OptimizerExample implements Optimizer {
  @Override
  public double defaultRate() {
    return 0.01;
  }

  @Override
  public Tensor update(Step step, Options options) {
    Tensor velocity =
        step.advance(
            "speed",
            step.value().shape(),
            oldVelocity -> oldVelocity.times(step.momentum()).plus(step.gradient()));
    return step.value().minus(velocity.times(step.rate()));
  }
}
