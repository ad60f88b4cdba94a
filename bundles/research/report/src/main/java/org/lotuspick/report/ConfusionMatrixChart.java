package org.lotuspick.report;

import static org.lotuspick.runs.FileNameSanitizer.sanitizeName;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.lotuspick.runs.EvaluationRecord;

/// The confusion matrix of a variant, summed over its runs.
///
/// @param classes the classes with their own row and column; all others are merged into one
record ConfusionMatrixChart(String testSet, List<String> classes) {
  private static final String BACKGROUND = "(background)";
  private static final String OTHER_CLASSES = "(other)";
  private static final int MAX_LABEL_LENGTH = 16;
  private static final Map<String, Object> FILL_SCALE =
      Map.ofEntries(
          Map.entry("scale_mapper_kind", "color_gradient"),
          Map.entry("low", "#f1f6fb"),
          Map.entry("high", "#08519c"),
          Map.entry("limits", List.of(0.0, 1.0)),
          Map.entry("guide", "none"));

  Optional<Chart> render(ReportData.VariantResults variant) {
    Map<List<String>, Integer> counts = new HashMap<>();
    for (EvaluationRecord evaluation : variant.getEvaluations(testSet)) {
      for (var entry : evaluation.errorAnalysis().confusionMatrix()) {
        var key = List.of(getAxisLabel(entry.trueClass()), getAxisLabel(entry.predictedClass()));
        counts.merge(key, entry.count(), Integer::sum);
      }
    }
    if (counts.isEmpty()) {
      return Optional.empty();
    }
    List<String> axisLabels = new ArrayList<>(classes);
    if (counts.keySet().stream().anyMatch(pair -> pair.contains(OTHER_CLASSES))) {
      axisLabels.add(OTHER_CLASSES);
    }
    axisLabels.add(BACKGROUND);
    List<Map<String, Object>> tiles = new ArrayList<>();
    List<Map<String, Object>> lightTileLabels = new ArrayList<>();
    List<Map<String, Object>> darkTileLabels = new ArrayList<>();
    for (String trueClass : axisLabels) {
      ToIntFunction<String> getCount = column -> counts.getOrDefault(List.of(trueClass, column), 0);
      int rowTotal = axisLabels.stream().mapToInt(getCount).sum();
      int columnCount = axisLabels.size() - (trueClass.equals(BACKGROUND) ? 1 : 0);
      for (String predictedClass : axisLabels.subList(0, columnCount)) {
        int objectCount = getCount.applyAsInt(predictedClass);
        double rowFraction = (double) objectCount / Math.max(1, rowTotal);
        tiles.add(Map.of("x", predictedClass, "y", trueClass, "fill", rowFraction));
        (rowFraction > 0.55 ? darkTileLabels : lightTileLabels)
            .add(Map.of("x", predictedClass, "y", trueClass, "label", String.valueOf(objectCount)));
      }
    }
    int runCount = variant.getEvaluations(testSet).size();
    String subject = runCount == 1 ? "Objects" : "Objects, summed over " + runCount + " runs";
    return new PlotBuilder("Confusion: " + variant.name())
        .addLayer("tile", tiles, Map.of("color", "white", "size", 1))
        .addLayer("text", lightTileLabels, Map.of("color", "#222222", "size", 7))
        .addLayer("text", darkTileLabels, Map.of("color", "white", "size", 7))
        .addScale("fill", "", FILL_SCALE)
        .addDiscreteAxis("x", "Predicted class", axisLabels, MAX_LABEL_LENGTH)
        .addDiscreteAxis("y", "Ground truth class", axisLabels.reversed(), MAX_LABEL_LENGTH)
        .setProperty("coord", Map.of("name", "cartesian"))
        .hidePanel("axis_ticks", "axis_line")
        .setCaption(subject + ". Color: fraction of the row total.")
        .increaseHeight(Math.max(0, 20 * (axisLabels.size() - 5)))
        .render(sanitizeName(testSet) + "-confusion-" + sanitizeName(variant.name()));
  }

  private String getAxisLabel(@Nullable String className) {
    return className == null ? BACKGROUND : classes.contains(className) ? className : OTHER_CLASSES;
  }
}
