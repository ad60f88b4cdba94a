package org.lotuspick.report;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/// A radar chart, built from path and text layers since Lets-Plot has no polar axes.
final class RadarChart {
  private static final int RING_COUNT = 4;
  private static final double LABEL_RADIUS = 1.08;

  /// By axis label and then by series name, the normalized value from 0 to 1.
  private final Map<String, Map<String, Double>> axes = new LinkedHashMap<>();

  private final Set<String> seriesNames = new LinkedHashSet<>();

  /// Adds an axis from 0 to 1.
  void addAxis(String label, Map<String, Double> normalizedValues) {
    axes.put(label, normalizedValues);
    seriesNames.addAll(normalizedValues.keySet());
  }

  /// Adds an axis on which the maximum of `values` has radius 1.
  void addHigherIsBetterAxis(String name, String format, Map<String, Double> values) {
    double bestValue = values.values().stream().reduce(0.0, Math::max);
    addNormalizedAxis(
        name, format, bestValue, values, value -> bestValue == 0 ? 0 : value / bestValue);
  }

  /// Adds an axis on which the minimum of `values` has radius 1.
  void addLowerIsBetterAxis(String name, String format, Map<String, Double> values) {
    double bestValue = values.values().stream().reduce(Double.POSITIVE_INFINITY, Math::min);
    addNormalizedAxis(name, format, bestValue, values, value -> bestValue / value);
  }

  /// Omits the axes that lack a value for any series.
  ///
  /// @param allSeriesNames see [PlotBuilder#addColorScale]
  PlotBuilder buildPlot(String title, List<String> allSeriesNames) {
    axes.values().removeIf(normalizedValues -> !normalizedValues.keySet().equals(seriesNames));
    List<String> labels = List.copyOf(axes.keySet());
    PlotBuilder plot = new PlotBuilder(title);
    if (seriesNames.isEmpty()) {
      return plot;
    }
    for (int ringIndex = 1; ringIndex <= RING_COUNT; ringIndex++) {
      double radius = (double) ringIndex / RING_COUNT;
      String color = ringIndex == RING_COUNT ? "#aaaaaa" : PlotBuilder.GRID_COLOR;
      var ring = createPolygon(_ -> radius, Map.of());
      plot.addLayer("path", ring, Map.of("color", color, "size", 0.4));
    }
    for (int axisIndex = 0; axisIndex < labels.size(); axisIndex++) {
      var spoke = List.of(createPoint(axisIndex, 0, Map.of()), createPoint(axisIndex, 1, Map.of()));
      plot.addLayer("path", spoke, Map.of("color", PlotBuilder.GRID_COLOR, "size", 0.4));
      double directionX = Math.sin(computeAngle(axisIndex));
      double alignment = Math.abs(directionX) < 0.1 ? 0.5 : directionX > 0 ? 0 : 1;
      plot.addLayer(
          "text",
          List.of(createPoint(axisIndex, LABEL_RADIUS, Map.of("label", labels.get(axisIndex)))),
          Map.of("size", 6, "color", "#222222", "hjust", alignment));
    }
    for (String name : seriesNames) {
      var radii = axes.values().stream().map(axis -> requireNonNull(axis.get(name))).toList();
      var vertices = createPolygon(radii::get, Map.of("color", name));
      plot.addLayer("path", vertices, Map.of("size", 0.8))
          .addLayer("point", vertices, Map.of("size", 2, "show_legend", false));
    }
    List<Double> xRange = List.of(-1.85, 1.85);
    List<Double> yRange = List.of(-1.15, 1.15);
    return plot.addColorScale(allSeriesNames, List.copyOf(seriesNames))
        .setProperty("coord", Map.of("name", "fixed", "ratio", 1.0, "xlim", xRange, "ylim", yRange))
        .hidePanel("axis");
  }

  private void addNormalizedAxis(
      String name,
      String format,
      double bestValue,
      Map<String, Double> values,
      DoubleUnaryOperator normalizer) {
    Map<String, Double> normalizedValues = new LinkedHashMap<>(values);
    normalizedValues.replaceAll((_, value) -> normalizer.applyAsDouble(value));
    addAxis(name + " " + String.format(Locale.ROOT, format, bestValue), normalizedValues);
  }

  /// Returns a closed polyline with one vertex per axis.
  private List<Map<String, Object>> createPolygon(
      IntToDoubleFunction radius, Map<String, Object> aesthetics) {
    return IntStream.rangeClosed(0, axes.size())
        .map(axisIndex -> axisIndex % axes.size())
        .mapToObj(axisIndex -> createPoint(axisIndex, radius.applyAsDouble(axisIndex), aesthetics))
        .toList();
  }

  private Map<String, Object> createPoint(
      int axisIndex, double radius, Map<String, Object> aesthetics) {
    Map<String, Object> point = new HashMap<>(aesthetics);
    point.put("x", radius * Math.sin(computeAngle(axisIndex)));
    point.put("y", radius * Math.cos(computeAngle(axisIndex)));
    return point;
  }

  private double computeAngle(int axisIndex) {
    return 2 * Math.PI * axisIndex / axes.size();
  }
}
