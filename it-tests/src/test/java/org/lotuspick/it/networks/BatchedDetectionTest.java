package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.imaging.Warps;
import org.lotuspick.it.SyntheticData;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.InferencePhase;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.recipe.TrainableModel;

class BatchedDetectionTest {
  @ParameterizedTest
  @ValueSource(strings = {"lotus-seg", "yolov8n-seg", "mlp-yolov5"})
  void matchesPerImageDetection(String recipe) {
    TrainableModel network = ModelFixtures.buildTinyModel(recipe);
    List<Image> images =
        IntStream.range(0, 5)
            .mapToObj(
                i -> Warps.resize(SyntheticData.createSample(i).image(), 64, i % 2 == 0 ? 64 : 30))
            .toList();
    DetectorSettings settings =
        DetectorSettings.PREDICTION_DEFAULTS
            .withConfidenceThreshold(0)
            .withBackend(new BackendConfig("torch", Device.CPU, Precision.FP32));
    List<InferencePhase> phases = new CopyOnWriteArrayList<>();
    try (Detector detector =
        new DefaultDetectorFactory(ModelFixtures.PARTS)
            .open(
                network.withValues(GraphTestRunner.perturbValues(network.values(), 0)).toModel(),
                settings,
                phases::add)) {
      List<List<Instance>> batchInstances = detector.detectBatch(images);
      assertThat(phases).as("phases of batched inference").doesNotContain(InferencePhase.NETWORK);

      for (int i = 0; i < images.size(); i++) {
        List<Instance> expected = detector.detect(images.get(i));
        assertThat(batchInstances.get(i)).isNotEmpty().hasSameSizeAs(expected);
        assertThat(sumAreas(batchInstances.get(i)))
            .isCloseTo(sumAreas(expected), within(1e-3 * sumAreas(expected)));
        assertThat(batchInstances.get(i).getFirst().score())
            .isCloseTo(expected.getFirst().score(), within(1e-5));
      }
    }
  }

  private static double sumAreas(List<Instance> instances) {
    return instances.stream()
        .mapToDouble(instance ->
            instance.mask() == null ? instance.box().area() : instance.mask().computeArea())
        .sum();
  }
}
