package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.training.internal.Batch;
import org.lotuspick.training.internal.Collator;
import org.lotuspick.training.internal.TrainStepExecutor;

class OptimizersTest {
  private static final String WEIGHT_NAME = "head.p3.weight";

  /// Expected values apply the published update rules, in doubles, to the engine's gradients.
  @ParameterizedTest
  @ValueSource(strings = {"sgd", "adamw"})
  void matchesPublishedUpdateRule(String optimizer) {
    TrainableModel network =
        ModelFixtures.buildTinyModel(
            "yolov5n", "optimizer=" + optimizer, "optimizer.decay=0.1", "loss.gains.box=50");
    Batch batch =
        new Collator(null)
            .collate(List.of(SyntheticData.createSample(1), SyntheticData.createSample(2)));
    double weight = network.values().get(WEIGHT_NAME).values()[0];
    double emaWeight = weight;
    double firstMoment = 0;
    double secondMoment = 0;
    try (TrainStepExecutor executor =
        new TrainStepExecutor(ModelFixtures.ENGINE, Precision.FP32, network)) {
      for (int step = 1; step <= 3; step++) {
        Map<String, HostTensor> gradients =
            ModelFixtures.GRAPH_RUNNER.computeGradients(
                network.trainingGraph(), executor.createSnapshot().values(), batch.inputs());
        gradients.keySet().retainAll(network.values().keySet());
        double gradientNorm =
            Math.sqrt(
                gradients.values().stream()
                    .flatMapToDouble(tensor ->
                        IntStream.range(0, tensor.values().length)
                            .mapToDouble(i -> tensor.values()[i] * tensor.values()[i]))
                    .sum());
        assertThat(gradientNorm).as("clipping is exercised").isGreaterThan(10);
        double gradient = gradients.get(WEIGHT_NAME).values()[0] * 10 / gradientNorm;
        if (optimizer.equals("sgd")) {
          gradient += 0.1 * weight;
          firstMoment = 0.9 * firstMoment + gradient;
          weight -= 0.01 * (gradient + 0.9 * firstMoment);
        } else {
          firstMoment = 0.9 * firstMoment + 0.1 * gradient;
          secondMoment = 0.99 * secondMoment + 0.01 * gradient * gradient;
          weight -=
              0.01
                  * (0.1 * weight
                      + firstMoment
                          / (1 - Math.pow(0.9, step))
                          / (Math.sqrt(secondMoment / (1 - Math.pow(0.99, step))) + 1e-8));
        }
        emaWeight = (emaWeight + weight) / 2;

        executor.runStep(List.of(batch), TrainStepTest.CONSTANT_HYPERPARAMETERS);

        Map<String, HostTensor> values = executor.createSnapshot().values();
        assertThat((double) values.get(WEIGHT_NAME).values()[0]).isCloseTo(weight, within(1e-6));
        assertThat((double) values.get(OptimizerIoNames.EMA_PREFIX + WEIGHT_NAME).values()[0])
            .isCloseTo(emaWeight, within(1e-6));
      }
    }
  }
}
