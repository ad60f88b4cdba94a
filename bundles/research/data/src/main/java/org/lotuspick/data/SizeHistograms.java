package org.lotuspick.data;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.support.geometry.ObjectSizeThresholds;

/// Renders histograms of object sizes as SVG: one row per class, one column per size metric.
public final class SizeHistograms {
  private static final int BIN_COUNT = 32;
  private static final int PLOT_WIDTH = 320;
  private static final int PLOT_HEIGHT = 80;
  private static final int LEFT_MARGIN = 50;
  private static final int COLUMN_WIDTH = PLOT_WIDTH + 70;
  private static final int ROW_HEIGHT = PLOT_HEIGHT + 60;
  private static final int TOP_MARGIN = 40;

  /// A logarithmic axis.
  ///
  /// @param thresholds the size bin boundaries, drawn as dashed lines
  private record LogAxis(
      String title,
      List<String> ticks,
      List<Double> thresholds,
      ToDoubleBiFunction<Example, Box> valueFunction) {
    /// Maps `value` to its position on the axis, clamped to the range 0 to 1.
    double normalizeValue(double value) {
      double minValue = Double.parseDouble(ticks.getFirst());
      double maxValue = Double.parseDouble(ticks.getLast());
      return Math.clamp(Math.log(value / minValue) / Math.log(maxValue / minValue), 0, 1);
    }
  }

  private final StringBuilder svg = new StringBuilder();

  private SizeHistograms() {}

  /// The histograms as SVG.
  ///
  /// @param inputSize the longer side of the network's input
  public static String renderSvg(List<String> classNames, List<Example> examples, int inputSize) {
    List<LogAxis> axes =
        List.of(
            new LogAxis(
                "Box, in % of the image (small | medium | large)",
                List.of("0.001", "0.01", "0.1", "1", "10", "100"),
                List.of(
                    100 * ObjectSizeThresholds.BOXES.minMediumFraction(),
                    100 * ObjectSizeThresholds.BOXES.minLargeFraction()),
                (example, box) -> 100 * box.area() / example.width() / example.height()),
            new LogAxis(
                "Shorter side, in pixels of a " + inputSize + "-pixel input",
                List.of("1", "4", "16", "64", "256", "1024"),
                List.of(),
                (example, box) ->
                    Math.min(box.width(), box.height())
                        * inputSize
                        / Math.max(example.width(), example.height())),
            new LogAxis(
                "Aspect ratio (width / height)",
                List.of("0.01", "0.1", "1", "10", "100"),
                List.of(),
                (_, box) -> box.width() / box.height()));
    Map<Integer, int[][]> binCountsByClass = new TreeMap<>();
    for (Example example : examples) {
      for (Label label : example.labels()) {
        int[][] binCounts =
            binCountsByClass.computeIfAbsent(
                label.classIndex(), _ -> new int[axes.size()][BIN_COUNT]);
        for (int i = 0; i < binCounts.length; i++) {
          LogAxis axis = axes.get(i);
          double position =
              axis.normalizeValue(axis.valueFunction().applyAsDouble(example, label.box()));
          binCounts[i][Math.min(BIN_COUNT - 1, (int) (position * BIN_COUNT))]++;
        }
      }
    }
    return new SizeHistograms().drawHistograms(classNames, axes, binCountsByClass);
  }

  private String drawHistograms(
      List<String> classNames, List<LogAxis> axes, Map<Integer, int[][]> binCountsByClass) {
    appendElement(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
        axes.size() * COLUMN_WIDTH + 10, TOP_MARGIN + binCountsByClass.size() * ROW_HEIGHT);
    appendElement("<rect width='100%%' height='100%%' fill='white'/>");
    for (int i = 0; i < axes.size(); i++) {
      appendElement(
          "<text x='%d' y='22' font-size='13'>%s</text>",
          LEFT_MARGIN + i * COLUMN_WIDTH, axes.get(i).title());
    }
    int top = TOP_MARGIN;
    for (var row : binCountsByClass.entrySet()) {
      String name = classNames.get(row.getKey());
      name = name.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
      appendElement(
          "<text x='%d' y='%d' font-weight='bold'>%s (%d)</text>",
          LEFT_MARGIN, top + 12, name, IntStream.of(row.getValue()[0]).sum());
      for (int i = 0; i < axes.size(); i++) {
        appendElement(
            "<g transform='translate(%d %d)'>",
            LEFT_MARGIN + i * COLUMN_WIDTH, top + 24 + PLOT_HEIGHT);
        drawHistogram(axes.get(i), row.getValue()[i]);
        appendElement("</g>");
      }
      top += ROW_HEIGHT;
    }
    appendElement("</svg>");
    return svg.toString();
  }

  /// Draws the bars upward from the origin.
  private void drawHistogram(LogAxis axis, int[] binCounts) {
    int maxCount = IntStream.of(binCounts).max().orElseThrow();
    for (int i = 0; i < BIN_COUNT; i++) {
      int height = Math.ceilDiv(PLOT_HEIGHT * binCounts[i], maxCount);
      if (height > 0) {
        appendElement(
            "<rect x='%d' y='%d' width='%d' height='%d' fill='#2f7ab9'><title>%d</title></rect>",
            i * PLOT_WIDTH / BIN_COUNT, -height, PLOT_WIDTH / BIN_COUNT - 1, height, binCounts[i]);
      }
    }
    appendElement("<path d='M0 %dV0H%d' fill='none' stroke='#555'/>", -PLOT_HEIGHT, PLOT_WIDTH);
    appendElement("<text x='-5' y='%d' text-anchor='end'>%d</text>", 8 - PLOT_HEIGHT, maxCount);
    for (String tick : axis.ticks()) {
      double x = PLOT_WIDTH * axis.normalizeValue(Double.parseDouble(tick));
      appendElement(
          "<path d='M%.1f 0v4' stroke='#555'/><text x='%.1f' y='17' text-anchor='middle'>%s</text>",
          x, x, tick);
    }
    for (double threshold : axis.thresholds()) {
      appendElement(
          "<path d='M%.1f 0V%d' stroke='#c2410c' stroke-dasharray='4 3'/>",
          PLOT_WIDTH * axis.normalizeValue(threshold), -PLOT_HEIGHT);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // Bundles do not depend on the linter.
  private void appendElement(String template, Object... values) {
    svg.append(String.format(Locale.ROOT, template, values)).append('\n');
  }
}
