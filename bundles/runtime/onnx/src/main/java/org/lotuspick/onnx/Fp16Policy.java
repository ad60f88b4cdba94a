package org.lotuspick.onnx;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// Selects the nodes that compute in fp16. Reductions, sizes, indices and the decoding of boxes
/// stay in fp32, since fp16 overflows at 65,504 and represents integers exactly only up to 2,048.
final class Fp16Policy {
  private static final float MAX_FP16_VALUE = 65_504;

  private Fp16Policy() {}

  /// The convolutions, and the safe ops between them whose computed operands are all fp16.
  static BitSet selectNodes(Graph graph, Map<Integer, HostTensor> constants) {
    BitSet networkNodes = graph.findConvolutionAncestors();
    BitSet fp16Nodes = new BitSet();
    for (int i = 0; i < graph.nodes().size(); i++) {
      Graph.Node node = graph.nodes().get(i);
      List<Integer> operands = node.inputs().subList(0, OnnxTranslator.countDataInputs(node));
      boolean followsFp16Nodes =
          networkNodes.get(i)
              && operands.stream()
                  .allMatch(input -> fp16Nodes.get(input) || constants.containsKey(input));
      boolean isSelected =
          switch (node.op()) {
            case Op.Conv _, Op.TransposedConv _ -> true;
            case Op.Unary(var fn) ->
                followsFp16Nodes && fn != Op.Unary.Fn.EXP && fn != Op.Unary.Fn.SOFTPLUS;
            case Op.Binary(var fn) ->
                followsFp16Nodes && (fn == Op.Binary.Fn.ADD || fn == Op.Binary.Fn.MULTIPLY);
            case Op.Reshape _, Op.Permute _, Op.Slice _, Op.Concat _, Op.MaxPool _, Op.Upsample _ ->
                followsFp16Nodes;
            default -> false;
          };
      fp16Nodes.set(
          i,
          isSelected && operands.stream().map(constants::get).noneMatch(Fp16Policy::overflowsFp16));
    }
    return fp16Nodes;
  }

  private static boolean overflowsFp16(@Nullable HostTensor constant) {
    return constant != null
        && IntStream.range(0, constant.values().length)
            .anyMatch(i -> Math.abs(constant.values()[i]) > MAX_FP16_VALUE);
  }
}
