package org.lotuspick.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.letsPlot.commons.geometry.DoubleVector;
import org.jetbrains.letsPlot.core.util.PlotSvgExportCommon;

/// Builds a Lets-Plot specification in the report style and renders it as SVG. Lets-Plot requires
/// neither a browser nor system fonts.
final class PlotBuilder {
  /// The colorblind-safe Okabe-Ito palette, plus purple.
  static final List<String> COLORS =
      List.of(
          "#4d4d4d", "#0072b2", "#009e73", "#d55e00", "#e69f00", "#cc79a7", "#56b4e9", "#7b3294");

  static final String GRID_COLOR = "#e4e4e4";

  private static final String FONT_FAMILY = "Helvetica, Arial, sans-serif";
  private static final int WIDTH = 440;
  private static final int HEIGHT = 320;

  /// In pixels; the last tick label of an axis may extend this far beyond the chart.
  private static final int RIGHT_MARGIN = 12;

  private static final int LEGEND_LINE_HEIGHT = 20;

  /// The chart width in characters; `LEGEND_KEY_LENGTH` is the width of a legend key.
  private static final int MAX_LINE_LENGTH = 58;

  private static final int LEGEND_KEY_LENGTH = 6;

  private final Map<String, Object> spec = new LinkedHashMap<>(Map.of("kind", "plot"));
  private final Map<String, Object> theme = new LinkedHashMap<>();
  private final List<Map<String, Object>> layers = new ArrayList<>();
  private final List<Map<String, Object>> scales = new ArrayList<>();
  private int height = HEIGHT;

  PlotBuilder(String title) {
    spec.put("ggtitle", Map.of("text", truncateLabel(title, MAX_LINE_LENGTH - 6)));
    theme.put("name", "light");
    theme.put("text", Map.of("family", FONT_FAMILY, "color", "#222222"));
    theme.put("plot_title", Map.of("size", 15, "face", "bold"));
    theme.put("plot_caption", Map.of("size", 11, "color", "#666666"));
    theme.put("axis_title", Map.of("size", 13));
    theme.put("axis_text", Map.of("size", 12));
    theme.put("legend_text", Map.of("size", 12));
    theme.put("legend_title", "blank");
    theme.put("legend_position", "bottom");
    theme.put("panel_grid_minor", "blank");
    theme.put("panel_grid_major", Map.of("color", GRID_COLOR, "size", 0.6));
  }

  /// Converts `text` to one line of at most `maxLength` code points. The middle is elided, since
  /// the variant names of a grid differ in their suffix.
  static String truncateLabel(String text, int maxLength) {
    int[] codePoints = text.replaceAll("\\p{Cntrl}", " ").codePoints().toArray();
    int suffixLength = maxLength / 2;
    return codePoints.length <= maxLength
        ? new String(codePoints, 0, codePoints.length)
        : new String(codePoints, 0, maxLength - suffixLength - 1)
            + "…"
            + new String(codePoints, codePoints.length - suffixLength, suffixLength);
  }

  /// Adds a layer, unless `points` is empty.
  ///
  /// @param points each with the same aesthetics, such as `x`, `y` and `color`
  /// @param settings the constant aesthetics of the layer
  PlotBuilder addLayer(
      String geom, List<Map<String, Object>> points, Map<String, Object> settings) {
    if (!points.isEmpty()) {
      Map<String, List<Object>> columns = new LinkedHashMap<>();
      for (Map<String, Object> point : points) {
        point.forEach((key, value) -> {
          List<Object> column = columns.computeIfAbsent(key, _ -> new ArrayList<>());
          column.add(value instanceof Number number ? number.doubleValue() : value);
        });
      }
      Map<String, Object> layer = new LinkedHashMap<>(settings);
      layer.put("geom", geom);
      layer.put("sampling", "none");
      layer.put("data", columns);
      layer.put(
          "mapping", columns.keySet().stream().collect(Collectors.toMap(key -> key, key -> key)));
      layers.add(layer);
    }
    return this;
  }

  PlotBuilder addScale(String aesthetic, String name, Map<String, ?> settings) {
    Map<String, Object> scale = new LinkedHashMap<>(settings);
    scale.put("aesthetic", aesthetic);
    scale.put("name", name);
    scales.add(scale);
    return this;
  }

  /// Adds an axis from 0 to 1.
  PlotBuilder addUnitAxis(String aesthetic, String name) {
    List<Double> breaks = List.of(0.0, 0.2, 0.4, 0.6, 0.8, 1.0);
    var settings =
        Map.of("limits", List.of(0.0, 1.0), "breaks", breaks, "expand", List.of(0.02, 0.0));
    return addScale(aesthetic, name, settings);
  }

  /// Adds a discrete axis in the order of `categories`.
  PlotBuilder addDiscreteAxis(
      String aesthetic, String name, List<String> categories, int maxLabelLength) {
    List<String> labels = truncateLabels(categories, maxLabelLength);
    return addScale(
        aesthetic,
        name,
        Map.of("discrete", true, "limits", categories, "breaks", categories, "labels", labels));
  }

  /// Assigns colors by index in `seriesNames`, so that a series has the same color in every chart.
  ///
  /// @param legendNames empty for no legend
  PlotBuilder addColorScale(List<String> seriesNames, List<String> legendNames) {
    List<String> names = legendNames.isEmpty() ? seriesNames : legendNames;
    List<String> labels = truncateLabels(names, MAX_LINE_LENGTH - LEGEND_KEY_LENGTH);
    List<String> colors =
        names.stream().map(name -> COLORS.get(seriesNames.indexOf(name) % COLORS.size())).toList();
    Object guide = "none";
    if (!legendNames.isEmpty()) {
      int columnWidth =
          labels.stream().mapToInt(String::length).max().orElse(0) + LEGEND_KEY_LENGTH;
      int columnCount = Math.clamp(MAX_LINE_LENGTH / columnWidth, 1, names.size());
      height += LEGEND_LINE_HEIGHT * Math.ceilDiv(names.size(), columnCount);
      guide = Map.of("name", "legend", "ncol", columnCount, "byrow", true);
    }
    return addScale(
        "color",
        "",
        Map.of(
            "limits", names, "breaks", names, "labels", labels, "values", colors, "guide", guide));
  }

  /// Ignores an empty `text`.
  PlotBuilder setCaption(String text) {
    if (text.isEmpty()) {
      return this;
    }
    height += LEGEND_LINE_HEIGHT;
    return setProperty("caption", Map.of("text", text));
  }

  /// Sets any other key of the specification.
  PlotBuilder setProperty(String key, Object value) {
    spec.put(key, value);
    return this;
  }

  /// Hides the grid, background and border, and the other `themeElements`.
  PlotBuilder hidePanel(String... themeElements) {
    Stream.of("panel_grid", "panel_grid_major", "panel_background", "panel_border")
        .forEach(element -> theme.put(element, "blank"));
    Stream.of(themeElements).forEach(element -> theme.put(element, "blank"));
    return this;
  }

  PlotBuilder increaseHeight(int pixels) {
    height += pixels;
    return this;
  }

  /// Returns empty if there are no layers.
  Optional<Chart> render(String name) {
    if (layers.isEmpty()) {
      return Optional.empty();
    }
    spec.putAll(Map.of("layers", layers, "scales", scales, "theme", theme));
    // The image encoder is a stub, since there are no raster layers.
    String svg =
        PlotSvgExportCommon.INSTANCE.buildSvgImageFromRawSpecs(
            spec, new DoubleVector(WIDTH, height), (_, _, _) -> "", false);
    // Without a viewBox, a narrow page would crop the chart instead of scaling it.
    String svgTag = "<svg viewBox=\"0 0 %s %s\" ".formatted(WIDTH + RIGHT_MARGIN, height);
    return Optional.of(new Chart(name, svg.replaceFirst("<svg ", svgTag)));
  }

  private static List<String> truncateLabels(List<String> names, int maxLabelLength) {
    return names.stream().map(name -> truncateLabel(name, maxLabelLength)).toList();
  }
}
