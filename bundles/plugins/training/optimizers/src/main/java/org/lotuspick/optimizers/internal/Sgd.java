package org.lotuspick.optimizers.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// The optimizer of the reference papers. Weight decay is added to the gradient.
@Component
@Part(name = "sgd", summary = "Gradient descent with Nesterov momentum")
public final class Sgd implements Optimizer {
  private static final OptionSpec<Double> WEIGHT_DECAY =
      OptionSpec.number("decay", 0, 1, "The weight decay (L2 penalty).").withDefault(5e-4);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(declareLearningRate(), WEIGHT_DECAY);
  }

  @Override
  public double defaultRate() {
    return 0.01;
  }

  @Override
  public Tensor update(Step step, Options options) {
    double weightDecay = options.get(WEIGHT_DECAY);
    Tensor gradient =
        step.decays() ? step.gradient().plus(step.value().times(weightDecay)) : step.gradient();
    return step.value().minus(applyNesterovMomentum(step, gradient).times(step.rate()));
  }

  /// Updates the velocity, and returns `gradient` plus momentum times the new velocity.
  static Tensor applyNesterovMomentum(Step step, Tensor gradient) {
    Tensor velocity =
        step.advance(
            "velocity",
            gradient.shape(),
            previousVelocity -> previousVelocity.times(step.momentum()).plus(gradient));
    return gradient.plus(velocity.times(step.momentum()));
  }
}
