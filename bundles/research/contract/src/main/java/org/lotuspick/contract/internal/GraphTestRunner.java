package org.lotuspick.contract.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;

/// Runs a graph once in fp32, and compares outputs.
public record GraphTestRunner(Engine engine) {
  private static final String GRADIENT_PREFIX = "gradient/";

  /// Returns every output of `graph`, by name.
  public Map<String, HostTensor> runInference(
      Graph graph,
      Map<String, HostTensor> variableValues,
      Map<String, ? extends InputValue> inputs) {
    try (EngineSession session = engine.open(Precision.FP32)) {
      variableValues.forEach(session::writeVariable);
      return runAndReadOutputs(session, graph, EngineSession.ExecutionMode.INFER, inputs);
    }
  }

  /// Returns every output of a training `graph`, and each trainable variable's gradient by name.
  public Map<String, HostTensor> computeGradients(
      Graph graph,
      Map<String, HostTensor> variableValues,
      Map<String, ? extends InputValue> inputs) {
    GraphBuilder gradientGraphBuilder = new GraphBuilder();
    graph.listVariables().stream()
        .filter(Op.Variable::requiresGradient)
        // Multiplying copies the gradient before the update clears it.
        .forEach(variable ->
            gradientGraphBuilder.addOutput(
                GRADIENT_PREFIX + variable.name(),
                gradientGraphBuilder.apply(variable).apply(new Op.Gradient()).times(1)));
    try (EngineSession session = engine.open(Precision.FP32)) {
      variableValues.forEach(session::writeVariable);
      Map<String, HostTensor> results =
          runAndReadOutputs(session, graph, EngineSession.ExecutionMode.TRAIN, inputs);
      runAndReadOutputs(
              session, gradientGraphBuilder.build(), EngineSession.ExecutionMode.UPDATE, Map.of())
          .forEach(
              (name, gradient) -> results.put(name.substring(GRADIENT_PREFIX.length()), gradient));
      return results;
    }
  }

  /// Creates a tensor of `shape`, sampled uniformly from 0 to 1.
  public static HostTensor createRandomTensor(long seed, Integer... shape) {
    HostTensor tensor = HostTensor.createZeros(List.of(shape));
    RandomGenerator random = new SplittableRandom(seed);
    for (int i = 0; i < tensor.values().length; i++) {
      tensor.values()[i] = random.nextFloat();
    }
    return tensor;
  }

  /// Randomly perturbs every value, so that no gate or norm is the identity.
  public static Map<String, HostTensor> perturbValues(
      Map<String, HostTensor> variableValues, long seed) {
    Map<String, HostTensor> perturbedValues = new LinkedHashMap<>();
    variableValues.forEach((name, value) -> {
      HostTensor perturbedTensor =
          createRandomTensor(31 * seed + name.hashCode(), value.shape().toArray(Integer[]::new));
      float noiseRange = computeMaxAbs(value) == 0 ? 0.2f : (float) computeMaxAbs(value);
      // Negating the weight matrices activates the ReLUs that are dead with the original sign.
      float factor = value.shape().size() > 1 && seed % 2 == 1 ? -1.5f : 1.5f;
      for (int i = 0; i < perturbedTensor.values().length; i++) {
        perturbedTensor.values()[i] =
            factor * value.values()[i] + noiseRange * (perturbedTensor.values()[i] - 0.5f);
      }
      perturbedValues.put(name, perturbedTensor);
    });
    return perturbedValues;
  }

  /// The maximum absolute difference; NaN if either has a NaN, and infinite if the shapes differ.
  public static double computeMaxAbsDifference(HostTensor firstTensor, HostTensor secondTensor) {
    return !firstTensor.shape().equals(secondTensor.shape())
        ? Double.POSITIVE_INFINITY
        : IntStream.range(0, firstTensor.values().length)
            .mapToDouble(i -> Math.abs(firstTensor.values()[i] - secondTensor.values()[i]))
            .max()
            .orElse(0);
  }

  /// The maximum absolute value; NaN if `tensor` has a NaN.
  public static double computeMaxAbs(HostTensor tensor) {
    return computeMaxAbsDifference(tensor, HostTensor.createZeros(tensor.shape()));
  }

  private static Map<String, HostTensor> runAndReadOutputs(
      EngineSession session,
      Graph graph,
      EngineSession.ExecutionMode mode,
      Map<String, ? extends InputValue> inputs) {
    Map<String, HostTensor> outputs = new LinkedHashMap<>();
    try (CompiledGraph.GraphOutputs results = session.compileGraph(graph, mode).run(inputs)) {
      graph.outputs().keySet().forEach(name -> outputs.put(name, results.readOutput(name)));
    }
    return outputs;
  }
}
