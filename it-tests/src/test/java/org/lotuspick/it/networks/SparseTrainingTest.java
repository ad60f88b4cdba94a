package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.training.internal.Batch;
import org.lotuspick.training.internal.TrainStepExecutor;
import org.lotuspick.training.internal.TrainingGraphs;

class SparseTrainingTest {
  private record StepResult(
      Map<String, Double> losses, Map<String, HostTensor> values, Batch batch) {}

  /// Batch norm is frozen, since its batch statistics are the one intended difference. The feature
  /// map sizes are not multiples of the tile size.
  @ParameterizedTest
  @CsvSource({
    "lpss-yolov5, 160, 1",
    "lotus-seg, 288, 1",
    "yolov8n-seg, 288, 2",
    "yolo26n-seg, 256, 3"
  })
  void matchesDenseLossAndGradients(String recipe, int imageSize, int expectedGridCount) {
    List<Sample> samples =
        IntStream.range(0, 4).mapToObj(seed -> createSample(seed, imageSize)).toList();

    StepResult sparseResult =
        runStep(
            samples, ModelFixtures.buildTinyModel(recipe, "size=" + imageSize, "optimizer=sgd"));
    StepResult denseResult =
        runStep(
            samples,
            ModelFixtures.buildTinyModel(
                recipe, "size=" + imageSize, "optimizer=sgd", "loss.sparse=false"));

    assertThat(sparseResult.batch.inputs().keySet())
        .filteredOn(name -> name.endsWith("/inside"))
        .hasSize(expectedGridCount);
    assertThat(denseResult.batch.inputs().keySet()).noneMatch(name -> name.endsWith("/inside"));
    denseResult.losses.forEach((lossComponent, expected) ->
        assertThat(sparseResult.losses.get(lossComponent))
            .as(lossComponent)
            .isCloseTo(expected, withinPercentage(0.01)));
    // After one step, the velocity is the gradient.
    assertThat(denseResult.values.keySet())
        .filteredOn(name -> name.startsWith("optimizer/velocity/"))
        .isNotEmpty()
        .allSatisfy(name ->
            assertThat(
                    GraphTestRunner.computeMaxAbsDifference(
                        sparseResult.values.get(name), denseResult.values.get(name)))
                .as(name)
                .isLessThanOrEqualTo(
                    1e-3 * GraphTestRunner.computeMaxAbs(denseResult.values.get(name))));
  }

  @Test
  void createsTilesForBatchNormWithoutObjects() {
    TrainableModel network = ModelFixtures.buildTinyModel("lpss-yolov5", "size=160");
    Batch batch =
        new TrainingGraphs(network).createCollator().collate(List.of(createSample(0, 160)));

    assertThat(((HostTensor) batch.inputs().get("sparse/prototypes/cells")).shape())
        .containsExactly(16, 12, 12);
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.AUTO, network)) {
      assertThat(executor.runStep(List.of(batch), TrainStepTest.CONSTANT_HYPERPARAMETERS))
          .containsEntry("mask", 0.0);
    }
  }

  private static StepResult runStep(List<Sample> samples, TrainableModel baseNetwork) {
    TrainableModel network =
        new TrainableModel(
            baseNetwork.metadata(),
            baseNetwork.config(),
            baseNetwork.partRevisions(),
            baseNetwork.inferenceGraph(),
            GraphOptimizer.foldBatchNorm(baseNetwork.trainingGraph()),
            baseNetwork.optimizerGraph(),
            GraphTestRunner.perturbValues(baseNetwork.values(), 0));
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.FP32, network)) {
      Batch batch = executor.getGraphs().createCollator().collate(samples);
      Map<String, Double> losses =
          executor.runStep(List.of(batch), TrainStepTest.CONSTANT_HYPERPARAMETERS);
      return new StepResult(losses, executor.createSnapshot().values(), batch);
    }
  }

  /// A noise image with 3 x `seed` boxes, including thin boxes and boxes at the image borders.
  private static Sample createSample(int seed, int imageSize) {
    RandomGenerator random = new SplittableRandom(seed);
    Image image = Image.filled(imageSize, imageSize, 0);
    random.nextBytes(image.rgb());
    return new Sample(
        image,
        IntStream.range(0, 3 * seed)
            .mapToObj(i -> {
              double x = i % 3 == 0 ? imageSize - 3 : random.nextDouble(-1, imageSize - 3);
              double y = i % 4 == 1 ? -1 : random.nextDouble(-1, imageSize - 3);
              Box box = new Box(x, y, x + random.nextDouble(3, 40), y + random.nextDouble(3, 40));
              return Label.of(i % 2, Region.of(box.clip(imageSize, imageSize)));
            })
            .toList());
  }
}
