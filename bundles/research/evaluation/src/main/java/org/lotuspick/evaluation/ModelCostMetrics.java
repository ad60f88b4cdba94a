package org.lotuspick.evaluation;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.support.Percentiles;

/// The size and latency of a model. For a results file, values that the user omitted are null.
///
/// @param parameterCount with batch norm folded
/// @param gflops for a square input of the model's size
/// @param fileSizeMb in millions of bytes, excluding the fingerprints of the training images
/// @param latencyMillis from a decoded image to instances with masks
public record ModelCostMetrics(
    @JsonProperty("parameters") @Nullable Double parameterCount,
    @Nullable Double gflops,
    @JsonProperty("megabytes") @Nullable Double fileSizeMb,
    @JsonProperty("milliseconds") @Nullable Double latencyMillis) {
  public static final ModelCostMetrics UNKNOWN = new ModelCostMetrics(null, null, null, null);

  private static final int BENCHMARK_IMAGE_COUNT = 8;
  private static final int BENCHMARK_ITERATIONS = 2;

  /// Computes all metrics except `latencyMillis`, for a `.lotus` file.
  public static ModelCostMetrics of(Path modelFile) {
    return of(ModelFile.readModel(modelFile), modelFile);
  }

  /// The same for a `model` that was loaded from `modelFile`. An external model has only a file
  /// size.
  public static ModelCostMetrics of(InferenceModel model, Path modelFile) {
    long fingerprintBytes =
        (long) TrainingImages.FINGERPRINT_BYTES * model.trainingImages().fingerprints().size();
    double fileSizeMb = (modelFile.toFile().length() - fingerprintBytes) / 1e6;
    if (!(model instanceof Model graphModel)) {
      return new ModelCostMetrics(null, null, fileSizeMb, null);
    }
    ModelComplexity complexity = ModelComplexity.of(graphModel.graph(), model.metadata().size());
    return new ModelCostMetrics(
        (double) complexity.parameterCount(), complexity.gflops(), fileSizeMb, null);
  }

  /// Returns the median latency over a sample of `examples`, after one warm-up run per image.
  public static double measureLatencyMillis(Detector detector, List<Example> examples) {
    DoubleStream.Builder latenciesMillis = DoubleStream.builder();
    for (Example example : Evaluator.sampleEvenly(examples, BENCHMARK_IMAGE_COUNT)) {
      Image image = ImageCodec.read(example.image());
      detector.detect(image);
      for (int iteration = 0; iteration < BENCHMARK_ITERATIONS; iteration++) {
        long startNanos = System.nanoTime();
        detector.detect(image);
        latenciesMillis.add((System.nanoTime() - startNanos) / 1e6);
      }
    }
    return Percentiles.computeMedian(latenciesMillis.build());
  }

  /// Returns these metrics, with each null replaced by its value in `defaults`.
  public ModelCostMetrics withDefaults(ModelCostMetrics defaults) {
    return new ModelCostMetrics(
        parameterCount != null ? parameterCount : defaults.parameterCount,
        gflops != null ? gflops : defaults.gflops,
        fileSizeMb != null ? fileSizeMb : defaults.fileSizeMb,
        latencyMillis != null ? latencyMillis : defaults.latencyMillis);
  }

  public ModelCostMetrics withLatencyMillis(@Nullable Double newLatencyMillis) {
    return new ModelCostMetrics(parameterCount, gflops, fileSizeMb, newLatencyMillis);
  }
}
