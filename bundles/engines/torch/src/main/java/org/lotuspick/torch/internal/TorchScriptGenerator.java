package org.lotuspick.torch.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.EngineSession.ExecutionMode;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// Generates a script's statements from a graph. Node i is the script's variable `t<i>`.
final class TorchScriptGenerator {
  private final Graph graph;
  private final ExecutionConfig config;
  private final ExecutionMode mode;
  private final AutocastPolicy autocastPolicy;
  private final List<List<Integer>> shapes;

  TorchScriptGenerator(Graph graph, ExecutionConfig config, ExecutionMode mode) {
    this.graph = graph;
    this.config = config;
    this.mode = mode;
    this.autocastPolicy = new AutocastPolicy(graph, config.bf16() && mode != ExecutionMode.UPDATE);
    this.shapes = graph.inferShapes(Map.of());
  }

  /// The statements that compute `nodes` from the nodes at `argumentIndices`.
  List<String> generateStatements(List<Integer> argumentIndices, BitSet nodes) {
    return generateBody(argumentIndices, nodes, List.of(), Map.of());
  }

  /// Like [#generateStatements] for the ancestors of the outputs, with fewer or cheaper operators.
  List<String> generateOptimizedStatements(List<Integer> argumentIndices, BitSet nodes) {
    return switch (mode) {
      case INFER -> generateStatements(argumentIndices, nodes);
      case TRAIN -> {
        SplitRewrites splits = SplitRewrites.find(graph);
        yield generateBody(argumentIndices, nodes, splits.statements(), splits.expressions());
      }
      case UPDATE -> {
        OperatorFusions fusions = new OperatorFusions(graph, shapes, nodes);
        yield generateBody(argumentIndices, fusions.liveNodes, List.of(), fusions.expressions);
      }
    };
  }

  /// @param replacements expressions that override the default ones, by node index
  private List<String> generateBody(
      List<Integer> argumentIndices,
      BitSet nodes,
      List<String> preamble,
      Map<Integer, String> replacements) {
    List<String> statements = new ArrayList<>();
    BitSet computedNodes = (BitSet) nodes.clone();
    for (int i = 0; i < argumentIndices.size(); i++) {
      statements.add("%s = a[%s]".formatted(getVariableName(argumentIndices.get(i)), i + 1));
      computedNodes.clear(argumentIndices.get(i));
    }
    statements.addAll(preamble);
    for (int index : computedNodes.stream().toArray()) {
      String expression =
          replacements.containsKey(index) ? replacements.get(index) : generateExpression(index);
      statements.add(getVariableName(index) + " = " + expression);
    }
    return statements;
  }

  /// A node in the dtype and memory format of convolutions, if they are its only consumers, so that
  /// inference converts each weight once.
  String generatePreparedOperand(int nodeIndex) {
    List<Graph.Node> consumers =
        graph.nodes().stream().filter(node -> node.inputs().contains(nodeIndex)).toList();
    String name = getVariableName(nodeIndex);
    if (consumers.isEmpty()
        || !consumers.stream().map(Graph.Node::op).allMatch(AutocastPolicy::isConvolution)) {
      return name;
    }
    String value = config.bf16() ? TorchScriptOps.castToBf16(name) : name;
    return shapes.get(nodeIndex).size() == 4
        ? TorchScriptOps.emitContiguous(value, config.channelsLast())
        : value;
  }

  static String getVariableName(int nodeIndex) {
    return "t" + nodeIndex;
  }

  private String generateExpression(int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    List<String> inputs = new ArrayList<>();
    for (int operandIndex = 0; operandIndex < node.inputs().size(); operandIndex++) {
      String input = getVariableName(node.inputs().get(operandIndex));
      inputs.add(autocastPolicy.castOperand(nodeIndex, operandIndex, input));
    }
    boolean isTraining = mode == ExecutionMode.TRAIN;
    if (isTraining
        && config.channelsLast()
        && !config.cuda()
        && node.op().equals(new Op.Concat(1))
        && shapes.get(nodeIndex).size() == 4) {
      inputs.replaceAll(TorchScriptOps::withDenseGradient);
    }
    if (node.op() instanceof Op.Conv) {
      inputs.set(0, TorchScriptOps.emitContiguous(inputs.getFirst(), config.channelsLast()));
    }
    List<List<Integer>> inputShapes = node.inputs().stream().map(shapes::get).toList();
    return TorchScriptOps.emitExpression(node.op(), inputs, inputShapes, isTraining);
  }
}
