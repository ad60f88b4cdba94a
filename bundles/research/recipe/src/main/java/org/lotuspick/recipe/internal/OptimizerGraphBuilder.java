package org.lotuspick.recipe.internal;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.Options;
import org.lotuspick.recipe.OptimizerIoNames;

/// Traces one optimizer step: gradient clipping, the parameter update and the EMA update.
final class OptimizerGraphBuilder {

  private OptimizerGraphBuilder() {}

  /// @param variables all variables of the network
  /// @param lossVariables the variables that the loss depends on
  static Graph traceOptimizerStep(
      Optimizer optimizer,
      Options options,
      double maxGradientNorm,
      List<Op.Variable> variables,
      List<Op.Variable> lossVariables) {
    GraphBuilder graphBuilder = new GraphBuilder();
    Set<Op.Variable> trainableVariables =
        lossVariables.stream()
            .filter(Op.Variable::requiresGradient)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    Tensor gradientNorm =
        trainableVariables.stream()
            .map(
                variable -> graphBuilder.apply(variable).apply(new Op.Gradient()).squared().total())
            .reduce(Tensor::plus)
            .orElseThrow()
            .sqrt();
    graphBuilder.addOutput(OptimizerIoNames.GRADIENT_NORM, gradientNorm);
    Tensor clipFactor =
        graphBuilder.addConstant(maxGradientNorm).over(gradientNorm.plus(1e-6)).atMost(1);
    Tensor emaUpdateWeight = graphBuilder.addInput(OptimizerIoNames.EMA_DECAY).complement();

    for (Op.Variable variable : variables) {
      Tensor updatedValue = graphBuilder.apply(variable);
      if (trainableVariables.contains(variable)) {
        updatedValue =
            optimizer.update(
                new TracedParameterState(
                    variable,
                    updatedValue,
                    updatedValue.apply(new Op.Gradient()).times(clipFactor)),
                options);
        graphBuilder.addOutput(variable.name(), updatedValue);
      }
      Tensor value = updatedValue;
      updateStateVariable(
          graphBuilder,
          OptimizerIoNames.EMA_PREFIX + variable.name(),
          variable.shape(),
          ema -> ema.plus(value.minus(ema).times(emaUpdateWeight)));
    }
    return graphBuilder.build();
  }

  private static Tensor updateStateVariable(
      GraphBuilder graphBuilder,
      String name,
      List<Integer> shape,
      UnaryOperator<Tensor> updateFunction) {
    Tensor value =
        updateFunction.apply(
            graphBuilder.apply(new Op.Variable(name, shape, Op.Variable.Kind.STATE)));
    graphBuilder.addOutput(name, value);
    return value;
  }

  private record TracedParameterState(Op.Variable variable, Tensor value, Tensor gradient)
      implements Optimizer.Step {
    @Override
    public Tensor rate() {
      return value
          .graph()
          .addInput(
              variable.kind() == Op.Variable.Kind.BIAS
                  ? OptimizerIoNames.BIAS_LEARNING_RATE
                  : OptimizerIoNames.LEARNING_RATE);
    }

    @Override
    public Tensor momentum() {
      return value.graph().addInput(OptimizerIoNames.MOMENTUM);
    }

    @Override
    public boolean decays() {
      return variable.kind() == Op.Variable.Kind.WEIGHT;
    }

    @Override
    public Tensor advance(
        String stateName, List<Integer> shape, UnaryOperator<Tensor> updateFunction) {
      return OptimizerGraphBuilder.updateStateVariable(
          value.graph(), "optimizer/" + stateName + "/" + variable.name(), shape, updateFunction);
    }
  }
}
