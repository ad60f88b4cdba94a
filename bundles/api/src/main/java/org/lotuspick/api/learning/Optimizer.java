package org.lotuspick.api.learning;

import java.util.List;
import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Configurable;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/// The update rule of one parameter, given its gradient and optimizer state.
@Role("optimizer")
@ConsumerType
public interface Optimizer extends Configurable {
  /// The learning rate for recipes that specify none.
  double defaultRate();

  /// Declares the option that [Step#rate] is scheduled from.
  default OptionSpec<Double> declareLearningRate() {
    return OptionSpec.number("rate", 0, 1e6, "The learning rate after warm-up.")
        .withDefault(defaultRate());
  }

  @Override
  default List<OptionSpec<?>> listOptions() {
    return List.of(declareLearningRate());
  }

  /// Returns the parameter's updated value.
  Tensor update(Step step, Options options);

  /// One parameter at one optimizer step.
  @ProviderType
  interface Step {
    /// The parameter before this step.
    Tensor value();

    /// The gradient after clipping.
    Tensor gradient();

    /// The scheduled learning rate, as a scalar.
    Tensor rate();

    /// The momentum, as a scalar that follows the warm-up schedule.
    Tensor momentum();

    /// Whether weight decay applies to this parameter.
    boolean decays();

    /// Applies `updateFunction` to the zero-initialized state `stateName`, and returns the result.
    Tensor advance(String stateName, List<Integer> shape, UnaryOperator<Tensor> updateFunction);
  }
}
