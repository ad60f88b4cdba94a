package org.lotuspick.evaluation;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lotuspick.evaluation.EvaluationMetrics.AggregateMetrics;
import org.lotuspick.evaluation.EvaluationMetrics.ClassMetrics;
import org.lotuspick.evaluation.EvaluationMetrics.SizeBinMetrics;
import org.lotuspick.support.geometry.ObjectSizeThresholds;

/// Accumulates box or mask matches by class and by object size bin.
final class MatchAccumulator {
  /// A power of two, so that binning a score and comparing it with a threshold always agree.
  private static final int CONFIDENCE_STEPS = 1024;

  private final List<String> classes;

  /// The fractions of the image area at which each size bin starts, and the end of the last.
  private final double[] binEdges;

  private final List<PrecisionRecallCurve> overallCurves;

  /// By size bin and then by class.
  private final List<List<PrecisionRecallCurve>> binCurves;

  MatchAccumulator(List<String> classes, ObjectSizeThresholds sizes) {
    this.classes = classes;
    binEdges =
        new double[] {
          0, sizes.minMediumFraction(), sizes.minLargeFraction(), Double.POSITIVE_INFINITY
        };
    overallCurves = createCurves();
    binCurves = Stream.generate(this::createCurves).limit(binEdges.length - 1).toList();
  }

  void addMatches(int classIndex, CocoMatcher matcher, double imageArea) {
    matcher.addMatchesTo(overallCurves.get(classIndex), 0, Double.POSITIVE_INFINITY);
    for (int i = 0; i < binCurves.size(); i++) {
      PrecisionRecallCurve curve = binCurves.get(i).get(classIndex);
      matcher.addMatchesTo(curve, binEdges[i] * imageArea, binEdges[i + 1] * imageArea);
    }
  }

  AggregateMetrics computeMetrics() {
    double confidence = findBestConfidence();
    Map<String, SizeBinMetrics> metricsBySize = new LinkedHashMap<>();
    for (int i = 0; i < binCurves.size(); i++) {
      SizeBinMetrics binMetrics = computeBinMetrics(binCurves.get(i), confidence);
      metricsBySize.put(ObjectSizeThresholds.BIN_NAMES.get(i), binMetrics);
    }
    metricsBySize.values().removeIf(binMetrics -> binMetrics.instances() == 0);
    SizeBinMetrics overallMetrics = computeBinMetrics(overallCurves, confidence);
    return new AggregateMetrics(
        overallMetrics.instances(),
        overallMetrics.map50(),
        overallMetrics.map(),
        overallMetrics.precision(),
        overallMetrics.recall(),
        overallMetrics.f1(),
        confidence,
        overallMetrics.classes(),
        metricsBySize);
  }

  /// Returns the precision-recall curve at an IoU of 0.5 for each class that has labels.
  Map<String, List<Double>> computeCurves() {
    return mapLabeledCurves(
        overallCurves, curve -> Arrays.stream(curve.interpolatePrecisions(0)).boxed().toList());
  }

  private double findBestConfidence() {
    double[] f1Sums = new double[CONFIDENCE_STEPS + 1];
    for (PrecisionRecallCurve prCurve : overallCurves) {
      if (prCurve.getLabelCount() > 0) {
        double[] f1Curve = prCurve.computeF1Curve(CONFIDENCE_STEPS);
        Arrays.setAll(f1Sums, step -> f1Sums[step] + f1Curve[step]);
      }
    }
    IntStream steps = IntStream.range(0, f1Sums.length);
    int bestStep = steps.reduce(0, (a, b) -> f1Sums[b] > f1Sums[a] ? b : a);
    return (double) bestStep / CONFIDENCE_STEPS;
  }

  private SizeBinMetrics computeBinMetrics(List<PrecisionRecallCurve> curves, double confidence) {
    Map<String, ClassMetrics> metricsByClass =
        mapLabeledCurves(curves, curve -> curve.computeMetrics(confidence));
    return new SizeBinMetrics(
        metricsByClass.values().stream().mapToInt(ClassMetrics::instances).sum(),
        computeMean(metricsByClass, ClassMetrics::map50),
        computeMean(metricsByClass, ClassMetrics::map),
        computeMean(metricsByClass, ClassMetrics::precision),
        computeMean(metricsByClass, ClassMetrics::recall),
        computeMean(metricsByClass, ClassMetrics::f1),
        metricsByClass);
  }

  /// Applies `mapper` to the curve of each class that has labels.
  private <T> Map<String, T> mapLabeledCurves(
      List<PrecisionRecallCurve> curves, Function<PrecisionRecallCurve, T> mapper) {
    Map<String, T> valuesByClass = new LinkedHashMap<>();
    for (int i = 0; i < classes.size(); i++) {
      if (curves.get(i).getLabelCount() > 0) {
        valuesByClass.put(classes.get(i), mapper.apply(curves.get(i)));
      }
    }
    return valuesByClass;
  }

  private List<PrecisionRecallCurve> createCurves() {
    return Stream.generate(PrecisionRecallCurve::new).limit(classes.size()).toList();
  }

  private static double computeMean(
      Map<String, ClassMetrics> metricsByClass, ToDoubleFunction<ClassMetrics> metric) {
    return metricsByClass.values().stream().mapToDouble(metric).average().orElse(0);
  }
}
