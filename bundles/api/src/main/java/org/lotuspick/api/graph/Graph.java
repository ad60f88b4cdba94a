package org.lotuspick.api.graph;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// An immutable computation graph. It references no plug-in class, so it outlives the parts that
/// traced it.
///
/// @param nodes in topological order
/// @param outputs the node index of each output, by name
public record Graph(List<Node> nodes, Map<String, Integer> outputs) {
  /// An op applied to earlier nodes, given by index.
  public record Node(Op op, List<Integer> inputs) {
    /// Copies the list.
    public Node {
      inputs = List.copyOf(inputs);
    }
  }

  /// Maps a node to its replacement in a rewritten graph.
  @FunctionalInterface
  public interface RewriteRule {
    /// Returns the tensor that replaces the node.
    ///
    /// @param index the node's index in the original graph
    /// @param inputs the replacements of the node's inputs
    Tensor rewriteNode(GraphBuilder builder, int index, Op op, List<Tensor> inputs);
  }

  /// Copies both collections, preserving output order. Validation is left to [#inferShapes].
  public Graph {
    nodes = List.copyOf(nodes);
    outputs = Collections.unmodifiableMap(new LinkedHashMap<>(outputs));
  }

  /// The node index of the output `name`.
  public int getOutputIndex(String name) {
    return requireNonNull(outputs.get(name), () -> "the graph has no output " + name);
  }

  /// The variables, in order of first use.
  public List<Op.Variable> listVariables() {
    return nodes.stream()
        .map(Node::op)
        .filter(Op.Variable.class::isInstance)
        .map(Op.Variable.class::cast)
        .toList();
  }

  /// Infers the shape of each node; `inputShapes` overrides the declared input shapes by name.
  public List<List<Integer>> inferShapes(Map<String, List<Integer>> inputShapes) {
    List<List<Integer>> shapes = new ArrayList<>();
    for (Node node : nodes) {
      shapes.add(
          node.op() instanceof Op.Input input
              ? inputShapes.getOrDefault(input.name(), input.shape())
              : ShapeInference.inferShape(
                  node.op(), node.inputs().stream().map(shapes::get).toList()));
    }
    return shapes;
  }

  /// The nodes in `nodeIndices` and their transitive dependencies.
  public BitSet findUpstreamNodes(Collection<Integer> nodeIndices) {
    BitSet upstreamNodes = new BitSet();
    nodeIndices.forEach(upstreamNodes::set);
    for (int i = upstreamNodes.length() - 1; i >= 0; i = upstreamNodes.previousSetBit(i - 1)) {
      nodes.get(i).inputs().forEach(upstreamNodes::set);
    }
    return upstreamNodes;
  }

  /// The nodes whose op satisfies `predicate`, and their transitive dependents.
  public BitSet findDownstreamNodes(Predicate<Op> predicate) {
    BitSet downstreamNodes = new BitSet();
    for (int i = 0; i < nodes.size(); i++) {
      downstreamNodes.set(
          i,
          predicate.test(nodes.get(i).op())
              || nodes.get(i).inputs().stream().anyMatch(downstreamNodes::get));
    }
    return downstreamNodes;
  }

  /// The nodes outside `subgraph` that it reads or that are outputs, in order of first use.
  public List<Integer> findBoundaryNodes(BitSet subgraph) {
    Stream<Integer> inputs = subgraph.stream().boxed().flatMap(i -> nodes.get(i).inputs().stream());
    return Stream.concat(inputs, outputs.values().stream())
        .filter(index -> !subgraph.get(index))
        .distinct()
        .toList();
  }

  /// The nodes upstream of any convolution's image input. The nodes after the last are decoding.
  public BitSet findConvolutionAncestors() {
    return findUpstreamNodes(
        nodes.stream()
            .filter(node -> node.op() instanceof Op.Conv || node.op() instanceof Op.TransposedConv)
            .map(node -> node.inputs().getFirst())
            .toList());
  }

  /// The subgraph that computes `outputNames`.
  public Graph selectOutputs(Collection<String> outputNames) {
    Map<String, Integer> selectedOutputs = new LinkedHashMap<>();
    outputNames.forEach(name -> selectedOutputs.put(name, getOutputIndex(name)));
    return new Graph(nodes, selectedOutputs).pruneUnusedNodes();
  }

  /// Returns a graph with the same output names, in which `rule` has replaced each node.
  public Graph rewriteNodes(RewriteRule rule) {
    GraphBuilder builder = new GraphBuilder();
    List<Tensor> rewrittenTensors = new ArrayList<>();
    for (Node node : nodes) {
      List<Tensor> inputs = node.inputs().stream().map(rewrittenTensors::get).toList();
      rewrittenTensors.add(rule.rewriteNode(builder, rewrittenTensors.size(), node.op(), inputs));
    }
    outputs.forEach((name, index) -> builder.addOutput(name, rewrittenTensors.get(index)));
    return builder.build();
  }

  /// Returns a copy without the nodes that no output depends on.
  Graph pruneUnusedNodes() {
    int[] newIndices = new int[nodes.size()];
    List<Node> retainedNodes = new ArrayList<>();
    findUpstreamNodes(outputs.values()).stream()
        .forEach(index -> {
          Node node = nodes.get(index);
          newIndices[index] = retainedNodes.size();
          retainedNodes.add(
              new Node(node.op(), node.inputs().stream().map(input -> newIndices[input]).toList()));
        });
    Map<String, Integer> remappedOutputs = new LinkedHashMap<>(outputs);
    remappedOutputs.replaceAll((_, index) -> newIndices[index]);
    return new Graph(retainedNodes, remappedOutputs);
  }
}
