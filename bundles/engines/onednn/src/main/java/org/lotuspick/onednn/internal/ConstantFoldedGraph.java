package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// A graph in which all nodes that depend only on variables are evaluated, such as folded weights.
///
/// @param constants the values of the constant nodes that other nodes or outputs read
/// @param inputDependentNodes the nodes that depend on an input
/// @param dynamicShapeNodes the nodes that depend on a `Nonzero`, whose shapes differ in each run
record ConstantFoldedGraph(
    Graph graph,
    Map<Integer, HostTensor> constants,
    BitSet inputDependentNodes,
    BitSet dynamicShapeNodes) {
  static ConstantFoldedGraph of(Graph graph, Function<String, HostTensor> variableLookup) {
    BitSet inputDependentNodes = graph.findDownstreamNodes(Op.Input.class::isInstance);
    List<Graph.Node> nodes = graph.nodes();
    int[] consumerCounts = new int[nodes.size()];
    nodes.forEach(node -> node.inputs().forEach(input -> consumerCounts[input]++));
    graph.outputs().values().forEach(output -> consumerCounts[output]++);

    Map<Integer, HostTensor> constants = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      if (inputDependentNodes.get(i)) {
        continue;
      }
      Graph.Node node = nodes.get(i);
      List<HostTensor> inputs =
          node.inputs().stream().map(input -> requireNonNull(constants.get(input))).toList();
      constants.put(
          i,
          node.op() instanceof Op.Variable variable
              ? variableLookup.apply(variable.name())
              : ReferenceInterpreter.evaluateOp(node.op(), inputs));
      for (int input : node.inputs()) {
        if (--consumerCounts[input] == 0) {
          constants.remove(input);
        }
      }
    }
    BitSet dynamicShapeNodes = graph.findDownstreamNodes(Op.Nonzero.class::isInstance);
    dynamicShapeNodes.and(inputDependentNodes);
    return new ConstantFoldedGraph(graph, constants, inputDependentNodes, dynamicShapeNodes);
  }

  /// The inputs whose values `node` reads. It reads only the shapes of the other inputs.
  static List<Integer> getDataInputs(Graph.Node node) {
    return switch (node.op()) {
      case Op.Range _, Op.Size _ -> List.of();
      case Op.Reshape _ -> node.inputs().subList(0, 1);
      default -> node.inputs();
    };
  }
}
