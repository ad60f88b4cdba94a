package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.training.internal.Batch;
import org.lotuspick.training.internal.Collator;
import org.lotuspick.training.internal.MaskGrid;
import org.lotuspick.training.internal.TrainStepExecutor;

public class TrainStepTest {
  public static final Map<String, HostTensor> CONSTANT_HYPERPARAMETERS =
      Map.of(
          OptimizerIoNames.LEARNING_RATE,
          HostTensor.ofScalar(0.01),
          OptimizerIoNames.BIAS_LEARNING_RATE,
          HostTensor.ofScalar(0.01),
          OptimizerIoNames.MOMENTUM,
          HostTensor.ofScalar(0.9),
          OptimizerIoNames.EMA_DECAY,
          HostTensor.ofScalar(0.5));

  private static final TrainableModel LPSS_MODEL = ModelFixtures.buildTinyModel("lpss-yolov5");

  private static Batch createBatch(Sample... samples) {
    return new Collator(new MaskGrid(32, 2, false, 0)).collate(List.of(samples));
  }

  @Test
  void computesFiniteLossesForEmptyAndSingleImageBatches() {
    Sample emptySample = new Sample(SyntheticData.createSample(0).image(), List.of());
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.AUTO, LPSS_MODEL)) {
      Map<String, Double> backgroundLosses =
          executor.runStep(
              List.of(createBatch(emptySample, emptySample)), CONSTANT_HYPERPARAMETERS);
      assertThat(backgroundLosses).containsEntry("box", 0.0).containsEntry("mask", 0.0);
      assertThat(backgroundLosses.get("objectness")).isPositive().isFinite();
      assertThat(
              executor
                  .runStep(
                      List.of(createBatch(SyntheticData.createSample(1))), CONSTANT_HYPERPARAMETERS)
                  .values())
          .hasSize(4)
          .allSatisfy(loss -> assertThat(loss).isPositive().isFinite());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void preservesMaskTargetAreaOfThinStalk(int offset) {
    Sample sample =
        new Sample(
            Image.filled(64, 64, 0),
            List.of(Label.of(0, Region.of(new Box(20 + offset, 8, 22 + offset, 48)))));
    Map<String, InputValue> inputs =
        new Collator(new MaskGrid(16, 4, false, 0)).collate(List.of(sample)).inputs();

    float[] coverage = ((HostTensor) inputs.get(LossIoNames.MASK_COVERAGE)).values();
    assertThat(IntStream.range(0, coverage.length).mapToDouble(i -> coverage[i]).sum() * 16)
        .isCloseTo(2 * 40, within(0.01));
  }

  @Test
  void widensThinStalkBoxOnHighResolutionPrototypes() {
    TrainableModel network =
        ModelFixtures.buildTinyModel(
            "yolov5n-seg",
            "head={masks: true, least-side: 16, prototype-detail: 1, prototypes: 8}");
    Sample sample =
        new Sample(
            Image.filled(64, 64, 0), List.of(Label.of(0, Region.of(new Box(20, 8, 22, 48)))));
    MaskGrid grid = MaskGrid.of(network);

    assertThat(grid).isEqualTo(new MaskGrid(32, 2, false, 16));
    assertThat(
            ((HostTensor)
                    new Collator(grid).collate(List.of(sample)).inputs().get(LossIoNames.TARGETS))
                .values())
        .startsWith(21, 28, 16, 40);
    assertThatThrownBy(() -> ModelFixtures.buildTinyModel("yolov5n", "head.least-side=16"))
        .hasMessageContaining("head.least-side");
    assertThatThrownBy(() -> ModelFixtures.buildTinyModel("yolov5n", "head.expected-iou=true"))
        .hasMessageContaining("head.expected-iou");
  }

  @Test
  void derivesStridesFromLevels() {
    Graph graph =
        ModelFixtures.buildTinyModel("lpss-yolov5", "size=128", "neck.levels=[P2,P3,P4,P5]")
            .inferenceGraph();
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, 128);

    assertThat(shapes.get(graph.getOutputIndex(InferenceIoNames.PROTOTYPES)))
        .containsExactly(1, 32, 64, 64);
    assertThat(
            Stream.of("p2", "p3", "p4", "p5")
                .map(level ->
                    shapes.get(graph.getOutputIndex(InferenceIoNames.RAW_PREFIX + level)).get(3)))
        .containsExactly(32, 16, 8, 4);
  }

  @Test
  void preservesLossAndGradientsWithFusedUpsampling() {
    Map<String, HostTensor> values = GraphTestRunner.perturbValues(LPSS_MODEL.values(), 0);
    Map<String, InputValue> inputs =
        createBatch(SyntheticData.createSample(1), SyntheticData.createSample(2)).inputs();
    Graph fusedGraph = GraphOptimizer.fuseUpsampling(LPSS_MODEL.trainingGraph());

    Map<String, HostTensor> expected =
        ModelFixtures.GRAPH_RUNNER.computeGradients(LPSS_MODEL.trainingGraph(), values, inputs);
    Map<String, HostTensor> actual =
        ModelFixtures.GRAPH_RUNNER.computeGradients(fusedGraph, values, inputs);

    assertThat(fusedGraph.nodes()).anyMatch(node -> node.op() instanceof Op.TransposedConv);
    for (String name :
        List.of(
            EngineSession.LOSS, "head.prototypes.refine.weight", "head.prototypes.enter.weight")) {
      assertThat(GraphTestRunner.computeMaxAbsDifference(expected.get(name), actual.get(name)))
          .as(name)
          .isLessThan(1e-3 * GraphTestRunner.computeMaxAbs(expected.get(name)));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cbam", "se", "ca", "sa", "eca"})
  void initializesAttentionAsIdentity(String attention) {
    Map<String, HostTensor> inputs =
        Map.of(InferenceIoNames.IMAGE, GraphTestRunner.createRandomTensor(1, 1, 3, 64, 96));
    Function<TrainableModel, HostTensor> computeSiteOutput =
        network ->
            ModelFixtures.GRAPH_RUNNER
                .runInference(
                    network.inferenceGraph().selectOutputs(List.of("site/backbone.p2.down")),
                    network.values(),
                    inputs)
                .get("site/backbone.p2.down");

    assertThat(
            computeSiteOutput
                .apply(ModelFixtures.buildTinyModel("lpss-yolov5", "attention=" + attention))
                .values())
        .isEqualTo(
            computeSiteOutput.apply(ModelFixtures.buildTinyModel("yolov5s-seg-afl")).values());
  }

  @Tag("slow")
  @Test
  void boundsNativeMemoryAcrossStepsAndFrames() throws IOException {
    assumeTrue(Files.exists(Path.of("/proc/self/statm")), "skipped: needs Linux's /proc");
    Batch batch = createBatch(SyntheticData.createSample(1), SyntheticData.createSample(2));
    TrainableModel network =
        ModelFixtures.buildTinyModel(
            "yolov5n-seg", "optimizer=sgd", "scale=[0.03, 0.1]", "neck.levels=[P2]");
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.AUTO, network)) {
      // Leaking only the input would add 49 MB over the steps, and 31 MB over the frames.
      assertThat(
              measureMemoryGrowthMb(
                  500, () -> executor.runStep(List.of(batch), CONSTANT_HYPERPARAMETERS)))
          .isLessThan(25);
      DetectorSettings settings =
          DetectorSettings.PREDICTION_DEFAULTS
              .withImageSize(32)
              .withConfidenceThreshold(0)
              .withIouThreshold(0);
      try (Detector detector =
          new DefaultDetectorFactory(ModelFixtures.PARTS)
              .open(executor.createSnapshot().createEmaModel(), settings)) {
        Image image = SyntheticData.createSample(1).image();
        assertThat(detector.detect(image)).isNotEmpty();
        assertThat(measureMemoryGrowthMb(2_500, () -> detector.detect(image))).isLessThan(20);
      }
    }
  }

  /// Growth of resident memory outside the Java heap, whose size the build fixes.
  private static double measureMemoryGrowthMb(int iterationCount, Runnable task)
      throws IOException {
    IntStream.range(0, iterationCount / 10).forEach(_ -> task.run());
    double initialMb = readResidentMb();
    IntStream.range(0, iterationCount).forEach(_ -> task.run());
    return readResidentMb() - initialMb;
  }

  private static double readResidentMb() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1])
        * 4096
        / 1e6;
  }
}
