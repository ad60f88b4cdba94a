package org.lotuspick.evaluation;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The metrics of an evaluation, with the curves, confusion matrix and thumbnails for a report.
///
/// @param curves by `box` or `mask` and then by class, the precision at recalls from 0 to 1 in
///   steps of 0.01, at an IoU of 0.5. The mean of a curve is the AP50 of its class.
/// @param worstImages the images with the most false positives and negatives, in descending order
/// @param sampleImages images selected from the labels alone, so that models can be compared on
///   them
public record ErrorAnalysis(
    @JsonProperty("scores") EvaluationMetrics metrics,
    Map<String, Map<String, List<Double>>> curves,
    @JsonProperty("confusion") List<ConfusionMatrixEntry> confusionMatrix,
    @JsonProperty("worst") List<Thumbnail> worstImages,
    @JsonProperty("samples") List<Thumbnail> sampleImages) {
  /// One entry of the confusion matrix; a null class is background. See [DetectionMatch].
  public record ConfusionMatrixEntry(
      @JsonProperty("labelled") @Nullable String trueClass,
      @JsonProperty("found") @Nullable String predictedClass,
      int count) {}
}
