package org.lotuspick.torch.internal;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;

/// Finds multiply-add patterns that a single libtorch operator computes.
final class OperatorFusions {
  private static final Op ADD = new Op.Binary(Op.Binary.Fn.ADD);
  private static final Op SUBTRACT = new Op.Binary(Op.Binary.Fn.SUBTRACT);
  private static final Op MULTIPLY = new Op.Binary(Op.Binary.Fn.MULTIPLY);

  /// An expression, and the nodes that it reads.
  private record Fusion(String expression, List<Integer> inputIndices) {}

  /// A node multiplied by a constant.
  private record ScaledTerm(int nodeIndex, double factor) {}

  private final Graph graph;
  private final List<List<Integer>> shapes;
  private final BitSet computedNodes;

  /// The computed nodes that still have consumers after fusion.
  final BitSet liveNodes = new BitSet();

  /// The expressions of the fused sums, by node index.
  final Map<Integer, String> expressions = new HashMap<>();

  /// @param computedNodes the nodes of the script; the inputs of other nodes are not available to
  ///   it
  OperatorFusions(Graph graph, List<List<Integer>> shapes, BitSet computedNodes) {
    this.graph = graph;
    this.shapes = shapes;
    this.computedNodes = computedNodes;
    graph.outputs().values().forEach(liveNodes::set);
    for (int i = liveNodes.length() - 1; i >= 0; i = liveNodes.previousSetBit(i - 1)) {
      Fusion fusion = findFusion(i).orElse(null);
      if (fusion != null) {
        expressions.put(i, fusion.expression);
      }
      (fusion == null ? graph.nodes().get(i).inputs() : fusion.inputIndices)
          .forEach(liveNodes::set);
    }
    liveNodes.and(computedNodes);
  }

  private Optional<Fusion> findFusion(int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    if (!node.op().equals(ADD) && !node.op().equals(SUBTRACT)) {
      return Optional.empty();
    }
    int leftIndex = node.inputs().getFirst();
    int rightIndex = node.inputs().getLast();
    if (node.op().equals(SUBTRACT)) {
      return findMultiplyAdd(leftIndex, rightIndex, -1);
    }
    return findMatMulAdd(toScaledTerm(leftIndex), toScaledTerm(rightIndex))
        .or(() -> findMultiplyAdd(leftIndex, rightIndex, 1))
        .or(() -> findMultiplyAdd(rightIndex, leftIndex, 1));
  }

  /// β·a + α·(b @ c), for batches of matrices.
  private Optional<Fusion> findMatMulAdd(ScaledTerm addend, ScaledTerm product) {
    Graph.Node node = graph.nodes().get(product.nodeIndex);
    List<Integer> shape = shapes.get(product.nodeIndex);
    if (!(node.op() instanceof Op.MatMul)
        || !computedNodes.get(product.nodeIndex)
        || shape.size() != 3
        || shape.contains(ShapeInference.DYNAMIC)
        || !shapes.get(addend.nodeIndex).equals(shape)
        || !node.inputs().stream()
            .map(shapes::get)
            .allMatch(input -> input.size() == 3 && input.getFirst().equals(shape.getFirst()))) {
      return Optional.empty();
    }
    String factors =
        "beta=%s, alpha=%s"
            .formatted(
                TorchScriptOps.formatNumber(addend.factor),
                TorchScriptOps.formatNumber(product.factor));
    return Optional.of(createFusion("baddbmm", addend.nodeIndex, node, factors));
  }

  /// a + sign·(b·c).
  private Optional<Fusion> findMultiplyAdd(int addendIndex, int productIndex, int sign) {
    return Optional.of(graph.nodes().get(productIndex))
        .filter(node -> computedNodes.get(productIndex) && node.op().equals(MULTIPLY))
        .map(node -> createFusion("addcmul", addendIndex, node, "value=" + sign));
  }

  private static Fusion createFusion(
      String operator, int addendIndex, Graph.Node product, String keywordArguments) {
    List<Integer> inputIndices =
        List.of(addendIndex, product.inputs().getFirst(), product.inputs().getLast());
    String arguments =
        String.join(
            ", ", inputIndices.stream().map(TorchScriptGenerator::getVariableName).toList());
    return new Fusion(TorchScriptOps.emitCall(operator, arguments, keywordArguments), inputIndices);
  }

  private ScaledTerm toScaledTerm(int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    return computedNodes.get(nodeIndex)
            && node.op().equals(MULTIPLY)
            && graph.nodes().get(node.inputs().getLast()).op()
                instanceof Op.Constant(var shape, var values)
            && shape.isEmpty()
        ? new ScaledTerm(node.inputs().getFirst(), values.getFirst())
        : new ScaledTerm(nodeIndex, 1);
  }
}
