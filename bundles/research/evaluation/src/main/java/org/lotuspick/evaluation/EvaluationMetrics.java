package org.lotuspick.evaluation;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The result of an evaluation. Every metric is a fraction from 0 to 1.
///
/// @param mask null unless both the labels and the detections have masks
/// @param miou the mean of `pixelIou`; null if `mask` is null
/// @param pixelIou by class, the IoU of all ground truth pixels and all detected pixels
public record EvaluationMetrics(
    int images,
    AggregateMetrics box,
    @Nullable AggregateMetrics mask,
    @Nullable Double miou,
    Map<String, Double> pixelIou) {
  /// The metrics of any set of objects: all, one class or one size bin.
  public sealed interface DetectionMetrics {
    int instances();

    /// Average precision at an IoU of 0.5, averaged over the classes.
    double map50();

    /// The same, also averaged over IoU thresholds from 0.5 to 0.95.
    double map();

    double precision();

    double recall();

    double f1();
  }

  /// The box or mask metrics, averaged over the classes that have labels.
  ///
  /// @param confidence the threshold that maximizes the mean F1; every precision, recall and F1 is
  ///   computed at this threshold and an IoU of 0.5
  /// @param scales the size bins `small`, `medium` and `large`, if they have labels
  public record AggregateMetrics(
      int instances,
      double map50,
      double map,
      double precision,
      double recall,
      double f1,
      double confidence,
      Map<String, ClassMetrics> classes,
      Map<String, SizeBinMetrics> scales)
      implements DetectionMetrics {}

  /// The metrics of one class, whose mAP is its AP.
  public record ClassMetrics(
      int instances,
      @JsonProperty("ap50") double map50,
      @JsonProperty("ap") double map,
      double precision,
      double recall,
      double f1)
      implements DetectionMetrics {}

  /// The metrics of one object size bin, averaged over the classes that have labels in it.
  public record SizeBinMetrics(
      int instances,
      double map50,
      double map,
      double precision,
      double recall,
      double f1,
      Map<String, ClassMetrics> classes)
      implements DetectionMetrics {}
}
