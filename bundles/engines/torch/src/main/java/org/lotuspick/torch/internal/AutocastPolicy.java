package org.lotuspick.torch.internal;

import java.util.BitSet;
import java.util.List;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// Decides which tensors may be bf16: those from the first convolution to the last, including the
/// normalization and activation after it. Downstream ops, such as box decoding and losses, read
/// them as fp32.
final class AutocastPolicy {
  private final Graph graph;
  private final BitSet convAncestors;
  private final BitSet bf16Nodes = new BitSet();

  AutocastPolicy(Graph graph, boolean bf16Enabled) {
    this.graph = graph;
    List<Graph.Node> nodes = graph.nodes();
    convAncestors = graph.findConvolutionAncestors();
    for (int i = 0; bf16Enabled && i < nodes.size(); i++) {
      Graph.Node node = nodes.get(i);
      // An input may be another program's result.
      bf16Nodes.set(
          i, node.op() instanceof Op.Input || isConvolution(node.op()) || propagatesBf16(i));
    }
  }

  /// The `expression` of a node's input at `operandIndex`, cast to the dtype that the node needs.
  String castOperand(int nodeIndex, int operandIndex, String expression) {
    Op op = graph.nodes().get(nodeIndex).op();
    int inputIndex = graph.nodes().get(nodeIndex).inputs().get(operandIndex);
    if (!bf16Nodes.get(nodeIndex)) {
      boolean readsBf16 =
          bf16Nodes.get(inputIndex) && !(op instanceof Op.Size || op instanceof Op.Range);
      return readsBf16 ? TorchScriptOps.castToFloat32(expression) : expression;
    }
    // A gate or shift in fp32 would promote the whole feature map to fp32.
    Graph.Node input = graph.nodes().get(inputIndex);
    boolean isGate =
        op instanceof Op.Binary && (!input.inputs().isEmpty() || input.op() instanceof Op.Variable);
    return isGate || isConvolution(op) || op instanceof Op.MatMul
        ? TorchScriptOps.castToBf16(expression)
        : expression;
  }

  private boolean propagatesBf16(int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    return switch (node.op()) {
      case Op.Size _, Op.Range _, Op.TopK _, Op.Nonzero _, Op.Scatter _ -> false;
      case Op.BatchNorm _, Op.Reshape _, Op.Permute _, Op.Slice _, Op.Take _, Op.Gather _ ->
          bf16Nodes.get(node.inputs().getFirst());
      case Op.Unary(var fn) when fn == Op.Unary.Fn.SILU -> bf16Nodes.get(node.inputs().getFirst());
      default ->
          (convAncestors.get(nodeIndex) || node.op() instanceof Op.Concat)
              && node.inputs().stream().anyMatch(bf16Nodes::get);
    };
  }

  static boolean isConvolution(Op op) {
    return op instanceof Op.Conv || op instanceof Op.TransposedConv;
  }
}
