package org.lotuspick.quantization;

import java.util.List;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.evaluation.EvaluationMetrics;
import org.lotuspick.model.Model;
import org.osgi.annotation.versioning.ProviderType;

/// Quantizes as many layers of a model as the accuracy tolerance allows.
@ProviderType
public interface Quantizer {
  /// A quantized model, with the metrics on the validation images.
  ///
  /// @param fp32Metrics the metrics of the original model, in fp32
  /// @param int8Fraction the fraction of the network's multiplications that run in int8
  /// @param unquantizedLayers the layers that are most sensitive to quantization, and stay floating
  ///   point
  record QuantizationResult(
      Model model,
      EvaluationMetrics fp32Metrics,
      EvaluationMetrics int8Metrics,
      double int8Fraction,
      List<String> unquantizedLayers) {}

  /// Calibrates on the training images only. While mAP50 on those drops by more than `tolerance`,
  /// the layers that cause half of the remaining noise with the fewest FLOPs stay unquantized.
  QuantizationResult quantize(Model model, Dataset dataset, double tolerance, Progress progress);
}
