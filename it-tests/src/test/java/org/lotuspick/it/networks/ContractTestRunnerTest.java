package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Neck;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.contract.ContractTestRunner;
import org.lotuspick.contract.internal.DefaultContractTestRunner;
import org.lotuspick.data.internal.DefaultDatasetLoader;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.testkit.TestParts;
import org.lotuspick.training.internal.Batch;
import org.lotuspick.training.internal.Collator;
import org.lotuspick.training.internal.DefaultFileLocks;
import org.lotuspick.training.internal.DefaultTrainingJobFactory;
import org.lotuspick.training.internal.MaskGrid;
import org.lotuspick.training.internal.TrainStepExecutor;

class ContractTestRunnerTest {
  private static ContractTestRunner createRunner(PluginRegistry registry) {
    ModelBuilder modelBuilder = new DefaultModelBuilder(registry);
    var jobFactory =
        new DefaultTrainingJobFactory(
            registry,
            ModelFixtures.ENGINE,
            modelBuilder,
            new DefaultDetectorFactory(registry),
            new DefaultDatasetLoader(registry),
            new DefaultFileLocks());
    return new DefaultContractTestRunner(
        registry, ModelFixtures.RECIPE_LOADER, modelBuilder, jobFactory, ModelFixtures.ENGINE);
  }

  /// `PluginsIT` checks the bundled parts inside the distribution.
  static Stream<String> listRolesWithExamples() {
    return ModelFixtures.PARTS.listParts().stream()
        .filter(part -> part.name().equals("example"))
        .map(PluginRegistry.PluginInfo::role);
  }

  @ParameterizedTest
  @MethodSource("listRolesWithExamples")
  void acceptsExampleParts(String role) throws IOException {
    assertThat(createRunner(ModelFixtures.PARTS).checkPart(role, "example").breach()).isEmpty();
  }

  @Test
  void detectsContractViolations() throws IOException {
    TestParts registry =
        TestParts.fromClassPath()
            .addPart(Attention.class, "narrow", (x, scope, _) -> scope.conv("conv", x, 8))
            .addPart(
                Attention.class,
                "dead",
                (x, scope, _) -> x.plus(scope.conv("conv", x, x.channels()).times(0)))
            .addPart(
                BoxLoss.class,
                "root",
                (predictedBoxes, groundTruthBoxes, _) ->
                    predictedBoxes.squaredDistance(groundTruthBoxes).sqrt());

    assertThat(createRunner(registry).checkPart("attention", "narrow").breach())
        .contains("attention 'narrow' changed the shape");
    assertThat(createRunner(registry).checkPart("attention", "dead").breach())
        .contains("no gradient reaches", "dead.conv.weight");
    assertThat(createRunner(registry).checkPart("box-loss", "root").breach())
        .contains("not finite");
  }

  @Test
  void buildsEveryBackboneNeckAndHeadCombination() {
    UnaryOperator<List<String>> excludeExample =
        names -> names.stream().filter(name -> !name.equals("example")).toList();
    List<String> levels = List.of("[P2,P3,P4,P5]", "[P2,P3]", "[P3,P4,P5]", "[P4]", "[P5]");
    int combinationCount = 0;
    for (String backbone : excludeExample.apply(ModelFixtures.PARTS.listNames(Backbone.class))) {
      for (String neck : excludeExample.apply(ModelFixtures.PARTS.listNames(Neck.class))) {
        for (String head : excludeExample.apply(ModelFixtures.PARTS.listNames(Head.class))) {
          for (boolean hasMasks : List.of(false, true)) {
            TrainableModel network =
                ModelFixtures.buildTinyModel(
                    "yolov5s",
                    "backbone=" + backbone,
                    "neck=" + neck,
                    "head=" + head,
                    "head.masks=" + hasMasks,
                    "optimizer=sgd",
                    "neck.levels=" + levels.get(combinationCount++ % levels.size()));
            assertThat(network.toModel().hasMasks()).isEqualTo(hasMasks);
          }
        }
      }
    }
    assertThat(combinationCount).isEqualTo(24);
  }

  @Test
  void overfitsFourImages() {
    assertOverfitsFourImages("yolov5s-seg", "head=anchor", 160);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "yolov5s-seg, head=anchor-free, 160",
    "yolov5s-seg, backbone=resnet, 80",
    "yolov5s-seg, backbone=shufflenet-v2, 160",
    "yolo26n-seg, head.nms-free=true, 240"
  })
  void overfitsFourImagesWithOtherNetworks(String recipeName, String setting, int stepCount) {
    assertOverfitsFourImages(recipeName, setting, stepCount);
  }

  private static void assertOverfitsFourImages(String recipeName, String setting, int stepCount) {
    TrainableModel baseNetwork =
        ModelFixtures.buildTinyModel(recipeName, setting, "neck.levels=[P3]", "optimizer=adamw");
    // At the default momentum, batch norm's running statistics need 100 more steps to converge.
    Graph trainingGraph =
        baseNetwork
            .trainingGraph()
            .rewriteNodes((builder, _, op, inputs) ->
                builder.apply(
                    op instanceof Op.BatchNorm batchNorm
                        ? new Op.BatchNorm(batchNorm.epsilon(), 0.5)
                        : op,
                    inputs));
    TrainableModel network =
        new TrainableModel(
            baseNetwork.metadata(),
            baseNetwork.config(),
            baseNetwork.partRevisions(),
            baseNetwork.inferenceGraph(),
            trainingGraph,
            baseNetwork.optimizerGraph(),
            baseNetwork.values());
    List<Sample> samples = IntStream.range(0, 4).mapToObj(SyntheticData::createSample).toList();
    List<Batch> batch = List.of(new Collator(MaskGrid.of(network)).collate(samples));
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.AUTO, network)) {

      for (int step = 0; step < stepCount; step++) {

        HostTensor learningRate =
            HostTensor.ofScalar(0.01 * Math.min(step / 10.0, 1 - (double) step / stepCount));
        executor.runStep(
            batch,
            Map.of(
                OptimizerIoNames.LEARNING_RATE,
                learningRate,
                OptimizerIoNames.BIAS_LEARNING_RATE,
                learningRate,
                OptimizerIoNames.MOMENTUM,
                HostTensor.ofScalar(0.8),
                OptimizerIoNames.EMA_DECAY,
                HostTensor.ofScalar(0)));
      }
      try (Detector detector =
          new DefaultDetectorFactory(ModelFixtures.PARTS)
              .open(
                  executor.createSnapshot().createEmaModel(),
                  DetectorSettings.PREDICTION_DEFAULTS.withConfidenceThreshold(0.01))) {
        for (Sample sample : samples) {
          List<Instance> instances = detector.detect(sample.image());
          for (Label label : sample.labels()) {
            Instance bestInstance =
                instances.stream()
                    .filter(instance ->
                        instance
                            .className()
                            .equals(ModelFixtures.CLASS_NAMES.get(label.classIndex())))
                    .findFirst()
                    .orElseThrow();
            assertThat(bestInstance.box().iou(label.box())).isGreaterThan(0.5);
            assertThat(bestInstance.mask().computeIou(label.region().toMask(64, 64)))
                .isGreaterThan(0.5);
          }
        }
      }
    }
  }
}
