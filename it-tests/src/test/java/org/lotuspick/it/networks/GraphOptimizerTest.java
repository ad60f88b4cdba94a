package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.onednn.internal.OneDnnEngine;
import org.lotuspick.recipe.TrainableModel;

/// Each optimization pass removes the intended ops and preserves the outputs.
class GraphOptimizerTest {
  private static final GraphTestRunner GRAPH_RUNNER = new GraphTestRunner(new OneDnnEngine());
  private static final Model MLP_MODEL =
      randomizeWeights(ModelFixtures.buildTinyModel("mlp-yolov5"));
  private static final Graph FOLDED_GRAPH =
      GraphOptimizer.foldBatchNorm(selectRawOutputs(MLP_MODEL));

  @Test
  void foldsBatchNorms() {
    assertThat(countOps(FOLDED_GRAPH, Op.BatchNorm.class)).isZero();
    assertSameResults(MLP_MODEL, selectRawOutputs(MLP_MODEL), FOLDED_GRAPH);
  }

  @Test
  void foldsChannelShuffles() {
    Graph optimizedGraph = GraphOptimizer.foldShuffles(FOLDED_GRAPH);

    // Only the transformer's two transposes remain.
    assertThat(countOps(optimizedGraph, Op.Permute.class)).isEqualTo(2);
    assertSameResults(MLP_MODEL, FOLDED_GRAPH, optimizedGraph);
  }

  @Test
  void fusesSiblingConvolutionsInEachStage() {
    Graph optimizedGraph = GraphOptimizer.fuseParallelConvolutions(FOLDED_GRAPH);

    // Four stages in the backbone, and five in the neck.
    assertThat(countOps(FOLDED_GRAPH, Op.Conv.class) - countOps(optimizedGraph, Op.Conv.class))
        .isEqualTo(9);
    assertSameResults(MLP_MODEL, FOLDED_GRAPH, optimizedGraph);
  }

  @Test
  void movesAttentionAndConvolutionsBeforeUpsampling() {
    Graph originalGraph = GraphOptimizer.foldShuffles(FOLDED_GRAPH);
    Graph optimizedGraph = GraphOptimizer.delayUpsampling(originalGraph);

    assertThat(optimizedGraph.nodes())
        .filteredOn(node -> node.op() instanceof Op.Upsample)
        .isNotEmpty()
        .allMatch(
            node -> optimizedGraph.nodes().get(node.inputs().getFirst()).op() instanceof Op.Conv);
    assertThat(ModelComplexity.of(optimizedGraph, 64).gflops())
        .isLessThan(ModelComplexity.of(originalGraph, 64).gflops());
    assertSameResults(MLP_MODEL, originalGraph, optimizedGraph);
  }

  /// Spatial attention must remain after the upsampling.
  @ParameterizedTest
  @ValueSource(strings = {"cbam", "ca", "simam", "eca"})
  void preservesOutputsWithAttentionOnUpsampledFeatureMaps(String attention) {
    Model model =
        randomizeWeights(
            ModelFixtures.buildTinyModel(
                "yolov5s-slim", "attention.use=" + attention, "attention.at=[neck.*.up]"));

    assertSameResults(
        model,
        selectRawOutputs(model),
        GraphOptimizer.optimizeForInference(selectRawOutputs(model)));
  }

  private static void assertSameResults(Model model, Graph originalGraph, Graph optimizedGraph) {
    Map<String, HostTensor> inputs =
        Map.of(InferenceIoNames.IMAGE, GraphTestRunner.createRandomTensor(1, 1, 3, 64, 96));
    Map<String, HostTensor> actual =
        GRAPH_RUNNER.runInference(optimizedGraph, model.weights(), inputs);
    GRAPH_RUNNER
        .runInference(originalGraph, model.weights(), inputs)
        .forEach((name, expected) ->
            assertThat(GraphTestRunner.computeMaxAbsDifference(expected, actual.get(name)))
                .as(name)
                .isLessThan(1e-5 * GraphTestRunner.computeMaxAbs(expected)));
  }

  private static Graph selectRawOutputs(Model model) {
    return model
        .graph()
        .selectOutputs(
            model.graph().outputs().keySet().stream()
                .filter(name -> name.startsWith(InferenceIoNames.RAW_PREFIX))
                .toList());
  }

  /// Initial weights would mask errors: gates are constant, and activations vanish with depth.
  private static Model randomizeWeights(TrainableModel network) {
    Random random = new Random(1);
    network
        .values()
        .forEach((name, tensor) -> {
          float[] values = tensor.values();
          for (int i = 0; i < values.length; i++) {
            values[i] =
                name.endsWith("variance")
                    ? 0.2f + 0.2f * random.nextFloat()
                    : values[i] + 0.1f * (random.nextFloat() - 0.5f);
          }
        });
    return new Model(network.metadata(), network.inferenceGraph(), network.values());
  }

  private static long countOps(Graph graph, Class<? extends Op> opType) {
    return graph.nodes().stream().map(Graph.Node::op).filter(opType::isInstance).count();
  }
}
