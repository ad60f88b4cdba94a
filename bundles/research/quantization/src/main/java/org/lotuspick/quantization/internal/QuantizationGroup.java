package org.lotuspick.quantization.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.ModelComplexity;

/// Feature maps that share one scale and zero point, because a convolution reads them together.
///
/// @param sourceNodes the nodes that are quantized
/// @param consumerNodes the convolutions that then compute in int8
/// @param flopsFraction their fraction of the network's multiplications
record QuantizationGroup(
    SortedSet<Integer> sourceNodes, SortedSet<Integer> consumerNodes, double flopsFraction) {
  /// Smaller groups are not worth quantizing. This excludes the small attention layers.
  private static final double MIN_FLOPS_FRACTION = 0.002;

  /// The groups that are worth quantizing, in network order.
  static List<QuantizationGroup> findGroups(Graph graph, int imageSize) {
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, imageSize);
    BitSet inputDependentNodes = graph.findDownstreamNodes(Op.Input.class::isInstance);
    double totalMultiplications =
        inputDependentNodes.stream()
            .mapToDouble(index -> ModelComplexity.countMultiplications(graph, shapes, index))
            .sum();
    List<QuantizationGroup> groups = new ArrayList<>();
    for (int index : inputDependentNodes.stream().toArray()) {
      Graph.Node node = graph.nodes().get(index);
      if ((node.op() instanceof Op.Conv || node.op() instanceof Op.TransposedConv)
          && node.inputs().stream().skip(1).noneMatch(inputDependentNodes::get)) {
        SortedSet<Integer> sources =
            new TreeSet<>(findSourceNodes(graph, node.inputs().getFirst()).toList());
        SortedSet<Integer> consumers = new TreeSet<>(List.of(index));
        double fraction =
            ModelComplexity.countMultiplications(graph, shapes, index) / totalMultiplications;
        for (QuantizationGroup existingGroup : List.copyOf(groups)) {
          if (!Collections.disjoint(sources, existingGroup.sourceNodes)) {
            groups.remove(existingGroup);
            sources.addAll(existingGroup.sourceNodes);
            consumers.addAll(existingGroup.consumerNodes);
            fraction += existingGroup.flopsFraction;
          }
        }
        groups.add(new QuantizationGroup(sources, consumers, fraction));
      }
    }
    return groups.stream().filter(group -> group.flopsFraction >= MIN_FLOPS_FRACTION).toList();
  }

  /// The module paths of its convolutions, such as `head.p3`.
  Stream<String> listLayerNames(Graph graph) {
    return consumerNodes.stream()
        .flatMap(consumer ->
            graph.findUpstreamNodes(graph.nodes().get(consumer).inputs().subList(1, 2)).stream()
                .boxed())
        .flatMap(index ->
            graph.nodes().get(index).op() instanceof Op.Variable variable
                    && variable.kind() == Op.Variable.Kind.WEIGHT
                ? Stream.of(variable.name().replaceFirst("\\.weight$", ""))
                : Stream.empty())
        .distinct();
  }

  /// Traverses backward through data movement ops, which an engine can run on quantized values.
  private static Stream<Integer> findSourceNodes(Graph graph, int index) {
    Graph.Node node = graph.nodes().get(index);
    return switch (node.op()) {
      case Op.Concat _ -> node.inputs().stream().flatMap(input -> findSourceNodes(graph, input));
      case Op.Slice _, Op.Upsample _, Op.MaxPool _, Op.Permute _, Op.Reshape _, Op.Take _ ->
          findSourceNodes(graph, node.inputs().getFirst());
      default -> Stream.of(index);
    };
  }
}
