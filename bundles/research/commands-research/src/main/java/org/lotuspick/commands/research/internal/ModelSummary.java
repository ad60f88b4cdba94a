package org.lotuspick.commands.research.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;

/// The result of the `describe` command.
///
/// @param parameters with batch norm folded
/// @param sites the insertion points for attention blocks
public record ModelSummary(
    String name,
    List<String> classes,
    int size,
    long parameters,
    double gflops,
    List<LayerSummary> stages,
    List<String> sites,
    Map<String, Object> recipe)
    implements Printable {
  /// The output shape and complexity of a named layer.
  ///
  /// @param shape the channels, height and width of its output
  public record LayerSummary(String name, List<Integer> shape, long parameters, double gflops) {}

  static ModelSummary of(Model model) {
    Graph graph = model.graph();
    Model.ModelMetadata metadata = model.metadata();
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, metadata.size());
    // The named feature maps: the attention sites and the head outputs.
    Map<String, List<Integer>> shapesByLayer = new LinkedHashMap<>();
    List<String> sites = new ArrayList<>();
    graph
        .outputs()
        .forEach((outputName, nodeIndex) -> {
          List<Integer> shape = shapes.get(nodeIndex).stream().skip(1).toList();
          if (outputName.startsWith(InferenceIoNames.SITE_PREFIX)) {
            sites.add(outputName.substring(InferenceIoNames.SITE_PREFIX.length()));
            shapesByLayer.put(sites.getLast(), shape);
          } else if (outputName.startsWith(InferenceIoNames.RAW_PREFIX)
              || outputName.equals(InferenceIoNames.PROTOTYPES)) {
            shapesByLayer.put("head." + outputName.replace(InferenceIoNames.RAW_PREFIX, ""), shape);
          }
        });
    UnaryOperator<String> findLayerName =
        parameterName ->
            shapesByLayer.keySet().stream()
                .filter(layerName -> parameterName.startsWith(layerName + "."))
                .findFirst()
                .orElse(parameterName.replaceFirst("^([^.]*\\.[^.]*).*", "$1"));
    var complexityByLayer = ModelComplexity.computeByStage(graph, metadata.size(), findLayerName);
    SequencedSet<String> layerNames = new LinkedHashSet<>(complexityByLayer.keySet());
    shapesByLayer.keySet().forEach(layerNames::addLast);
    List<LayerSummary> layers = new ArrayList<>();
    for (String name : layerNames) {
      ModelComplexity complexity = complexityByLayer.getOrDefault(name, new ModelComplexity(0, 0));
      List<Integer> shape = shapesByLayer.getOrDefault(name, List.of());
      layers.add(new LayerSummary(name, shape, complexity.parameterCount(), complexity.gflops()));
    }
    ModelComplexity totalComplexity = ModelComplexity.of(graph, metadata.size());
    return new ModelSummary(
        metadata.name(),
        metadata.classes(),
        metadata.size(),
        totalComplexity.parameterCount(),
        totalComplexity.gflops(),
        layers,
        sites,
        metadata.recipe());
  }

  @Override
  public String text() {
    TextTable table = new TextTable("stage", "output", "parameters", "GFLOPs", "site");
    for (LayerSummary layer : stages) {
      String shape = layer.shape.stream().map(String::valueOf).collect(Collectors.joining(" x "));
      table.addRow(
          layer.name,
          shape,
          String.format(Locale.ROOT, "%,d", layer.parameters),
          String.format(Locale.ROOT, "%.2f", layer.gflops),
          sites.contains(layer.name) ? "yes" : "");
    }
    String totals = String.format(Locale.ROOT, "%,d parameters, %.1f GFLOPs", parameters, gflops);
    return "%s\n\n%s, classes: %s. %s at %s x %s"
        .formatted(table, name, classes.size(), totals, size, size);
  }
}
