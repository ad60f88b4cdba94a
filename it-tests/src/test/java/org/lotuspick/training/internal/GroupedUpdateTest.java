package org.lotuspick.training.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Optimizer;
import org.lotuspick.api.part.Options;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.it.networks.ModelFixtures;
import org.lotuspick.it.networks.TrainStepTest;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.testkit.TestParts;

class GroupedUpdateTest {
  /// Has per-row state, a per-parameter scalar, state that holds the previous value, and ops that
  /// cannot be stacked.
  private static final class FactoredOptimizer implements Optimizer {
    @Override
    public double defaultRate() {
      return 0.01;
    }

    @Override
    public Tensor update(Step step, Options options) {
      Tensor matrix = step.gradient().unsqueeze(-1).flatten(1, -1);
      Tensor rowSquares =
          step.advance(
              "rows",
              List.of(matrix.shape().getFirst(), 1),
              oldState -> oldState.plus(matrix.squared().mean(1)));
      Tensor maxTerm = matrix.gather(1, matrix.topK(1, 1)).softmax(0).slice(0, 0, 1).total();
      Tensor direction = matrix.over(rowSquares.sqrt().plus(1e-3)).reshapeLike(step.value());
      Tensor previousValue = step.advance("previous", step.value().shape(), _ -> step.value());
      Tensor trustRatio = step.value().squared().total().sqrt().plus(maxTerm).atMost(2);
      return previousValue.minus(direction.times(trustRatio).times(step.rate()));
    }
  }

  /// The expected values come from the stored graph, with one formula for each parameter. It runs
  /// as a pure function, so neither the grouping nor the engine's fusions take part.
  @ParameterizedTest
  @ValueSource(strings = {"muon", "adamw", "sgd", "factored"})
  void matchesPerParameterUpdates(String optimizer) {
    TrainableModel network =
        new DefaultModelBuilder(
                TestParts.fromClassPath()
                    .addPart(Optimizer.class, "factored", new FactoredOptimizer()))
            .buildNetwork(
                ModelFixtures.RECIPE_LOADER
                    .loadRecipe("yolov5n")
                    .withSettings(ModelFixtures.TINY_MODEL_OVERRIDES)
                    .withSettings(
                        List.of(
                            "neck.levels=[P3]",
                            "backbone.depths=[1,1,1,1]",
                            "optimizer=" + optimizer)),
                ModelFixtures.CLASS_NAMES,
                List.of());
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.FP32, network)) {
      Batch batch =
          executor
              .getGraphs()
              .createCollator()
              .collate(List.of(SyntheticData.createSample(1), SyntheticData.createSample(2)));
      executor.runStep(List.of(batch), TrainStepTest.CONSTANT_HYPERPARAMETERS);
      Map<String, HostTensor> initialValues = executor.createSnapshot().values();
      Map<String, HostTensor> expected = computeUpdate(executor.getGraphs(), initialValues, batch);

      executor.runStep(List.of(batch), TrainStepTest.CONSTANT_HYPERPARAMETERS);

      Map<String, HostTensor> updatedValues = executor.createSnapshot().values();
      assertThat(updatedValues.keySet())
          .filteredOn(
              name -> expected.containsKey(name) && !name.matches("average/.*(mean|variance)"))
          .hasSizeGreaterThan(200)
          .allSatisfy(name ->
              assertThat(
                      GraphTestRunner.computeMaxAbsDifference(
                          updatedValues.get(name), expected.get(name)))
                  .as(name)
                  .isLessThanOrEqualTo(
                      1e-6 * GraphTestRunner.computeMaxAbs(initialValues.get(name))
                          + 1e-3
                              * GraphTestRunner.computeMaxAbsDifference(
                                  initialValues.get(name), expected.get(name))));
    }
  }

  private static Map<String, HostTensor> computeUpdate(
      TrainingGraphs graphs, Map<String, HostTensor> values, Batch batch) {
    Map<String, HostTensor> buffers = graphs.packValues(values);
    buffers.putAll(
        ModelFixtures.GRAPH_RUNNER.computeGradients(
            graphs.getTrainingGraph().selectOutputs(List.of(EngineSession.LOSS)),
            buffers,
            batch.inputs()));
    // The gradient has replaced the buffer of parameters.
    Map<String, HostTensor> inputs = graphs.unpackValues(buffers::get);
    inputs.putAll(TrainStepTest.CONSTANT_HYPERPARAMETERS);
    Graph updateGraph =
        graphs
            .getNetwork()
            .optimizerGraph()
            .rewriteNodes((builder, _, op, operands) ->
                op instanceof Op.Gradient
                        && operands.getFirst().op() instanceof Op.Variable variable
                    ? builder.apply(new Op.Input(variable.name(), variable.shape()))
                    : builder.apply(op, operands));
    return ModelFixtures.GRAPH_RUNNER.runInference(updateGraph, values, inputs);
  }
}
