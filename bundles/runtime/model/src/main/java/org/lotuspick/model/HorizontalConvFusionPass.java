package org.lotuspick.model;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// Fuses activated 1x1 convolutions that share an input, such as the two branches of a C3, into one
/// whose output is sliced. The input is then read once, by a wider and more efficient kernel.
final class HorizontalConvFusionPass implements Graph.RewriteRule {
  private static final Op POINTWISE = new Op.Conv(1, 0, 1);
  private static final Op ACTIVATION = new Op.Unary(Op.Unary.Fn.SILU);

  private final Graph graph;
  private final List<List<Integer>> shapes;
  private final BitSet inputDependentNodes;

  /// The fusable convolutions, by the index of their input node.
  private final Map<Integer, List<Graph.Node>> convolutionsByInput;

  HorizontalConvFusionPass(Graph graph) {
    this.graph = graph;
    shapes = graph.inferShapes(Map.of());
    inputDependentNodes = graph.findDownstreamNodes(Op.Input.class::isInstance);
    convolutionsByInput =
        graph.nodes().stream()
            .flatMap(node -> findFusableConvolution(node).stream())
            .collect(Collectors.groupingBy(conv -> conv.inputs().getFirst()));
  }

  @Override
  public Tensor rewriteNode(GraphBuilder builder, int index, Op op, List<Tensor> inputs) {
    Optional<Graph.Node> currentConv = findFusableConvolution(graph.nodes().get(index));
    List<Graph.Node> parallelConvs =
        currentConv
            .map(conv -> convolutionsByInput.get(conv.inputs().getFirst()))
            .orElse(List.of());
    if (parallelConvs.size() < 2) {
      return builder.apply(op, inputs);
    }

    int channelOffset =
        parallelConvs.stream()
            .takeWhile(conv -> !conv.equals(currentConv.get()))
            .mapToInt(this::getOutputChannelCount)
            .sum();
    Tensor weights = concatParameters(builder, parallelConvs, 1);
    Tensor x = inputs.getFirst().inputs().getFirst();
    return x.apply(POINTWISE, weights, concatParameters(builder, parallelConvs, 2))
        .apply(ACTIVATION)
        .slice(1, channelOffset, channelOffset + getOutputChannelCount(currentConv.get()));
  }

  private Tensor concatParameters(GraphBuilder builder, List<Graph.Node> convs, int inputIndex) {
    return Tensor.concat(
        0,
        convs.stream().map(conv -> copySubgraph(builder, conv.inputs().get(inputIndex))).toList());
  }

  private Optional<Graph.Node> findFusableConvolution(Graph.Node node) {
    return Optional.of(node)
        .filter(candidate -> candidate.op().equals(ACTIVATION))
        .map(activation -> graph.nodes().get(activation.inputs().getFirst()))
        .filter(conv ->
            conv.op().equals(POINTWISE)
                && conv.inputs().size() == 3
                && shapes.get(conv.inputs().get(1)).subList(2, 4).equals(List.of(1, 1))
                && conv.inputs().stream().skip(1).noneMatch(inputDependentNodes::get));
  }

  private int getOutputChannelCount(Graph.Node conv) {
    return shapes.get(conv.inputs().get(1)).getFirst();
  }

  /// Copies the weight subgraph of a convolution that the rewrite has not reached yet.
  private Tensor copySubgraph(GraphBuilder builder, int index) {
    Graph.Node node = graph.nodes().get(index);
    return builder.apply(
        node.op(), node.inputs().stream().map(input -> copySubgraph(builder, input)).toList());
  }
}
