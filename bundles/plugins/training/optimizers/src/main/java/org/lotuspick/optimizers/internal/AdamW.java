package org.lotuspick.optimizers.internal;

import java.util.List;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Normalizes each element's step by its gradient's second moment, with decoupled weight decay
/// (Loshchilov and Hutter, 2019).
@Component
@Part(name = "adamw", summary = "Adam with decoupled weight decay")
public final class AdamW implements Optimizer {
  static final OptionSpec<Double> WEIGHT_DECAY =
      OptionSpec.number("decay", 0, 1, "The decoupled weight decay.").withDefault(0.01);
  static final OptionSpec<Double> BETA2 =
      OptionSpec.number("beta2", 0, 0.999999, "The decay rate of the gradient's second moment.")
          .withDefault(0.99);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(declareLearningRate(), WEIGHT_DECAY, BETA2);
  }

  @Override
  public double defaultRate() {
    return 0.002;
  }

  @Override
  public Tensor update(Step step, Options options) {
    return applyUpdate(step, computeDirection(step, options), options);
  }

  static Tensor computeDirection(Step step, Options options) {
    Tensor beta2 = step.value().graph().addConstant(options.get(BETA2));
    Tensor firstMoment = updateMoment(step, "mean", step.gradient(), step.momentum());
    return firstMoment.over(
        updateMoment(step, "square", step.gradient().squared(), beta2).sqrt().plus(1e-8));
  }

  static Tensor applyUpdate(Step step, Tensor direction, Options options) {
    double weightDecay = options.get(WEIGHT_DECAY);
    Tensor decayedValue =
        step.decays()
            ? step.value().times(step.rate().times(weightDecay).complement())
            : step.value();
    return decayedValue.minus(direction.times(step.rate()));
  }

  /// Updates an EMA and returns it bias-corrected, counting from the parameter's own first step.
  private static Tensor updateMoment(Step step, String stateName, Tensor value, Tensor beta) {
    Tensor biasCorrection =
        step.advance(
            stateName + "-weight",
            List.of(),
            previousValue -> previousValue.times(beta).plus(beta.complement()));
    return step.advance(
            stateName,
            value.shape(),
            previousValue -> previousValue.times(beta).plus(value.times(beta.complement())))
        .over(biasCorrection);
  }
}
