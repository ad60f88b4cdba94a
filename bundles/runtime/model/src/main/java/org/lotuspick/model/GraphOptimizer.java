package org.lotuspick.model;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// Graph rewrites that reduce computation and preserve the outputs. New weights are computed in the
/// graph, so gradients reach the original weights, and inference computes them only once.
public final class GraphOptimizer {
  private GraphOptimizer() {}

  /// Applies all rewrites that are valid for inference.
  public static Graph optimizeForInference(Graph graph) {
    return delayUpsampling(
        fuseParallelConvolutions(foldShuffles(fuseUpsampling(foldBatchNorm(graph)))));
  }

  /// Moves upsampling after the ops that commute with it.
  public static Graph delayUpsampling(Graph graph) {
    return graph.rewriteNodes(new UpsampleSinkingPass());
  }

  /// Whether `x` is the output of an ungrouped 1x1 convolution.
  static boolean isPointwise(Tensor x) {
    return x.op().equals(new Op.Conv(1, 0, 1))
        && x.inputs().get(1).shape().subList(2, 4).equals(List.of(1, 1));
  }

  /// Moves channel shuffles into the weights of the convolutions that follow them.
  public static Graph foldShuffles(Graph graph) {
    return graph.rewriteNodes(new ChannelShuffleFoldingPass());
  }

  /// Fuses 1x1 convolutions that share an input, such as the two branches of a C3, into one.
  public static Graph fuseParallelConvolutions(Graph graph) {
    return graph.rewriteNodes(new HorizontalConvFusionPass(graph));
  }

  /// Folds each batch norm that follows a convolution into the convolution's weights.
  public static Graph foldBatchNorm(Graph graph) {
    return graph.rewriteNodes((builder, _, op, inputs) -> {
      if (!(op instanceof Op.BatchNorm norm && inputs.getFirst().op() instanceof Op.Conv conv)) {
        return builder.apply(op, inputs);
      }
      List<Tensor> operands = inputs.getFirst().inputs();
      Tensor factor = inputs.get(1).over(inputs.get(4).plus(norm.epsilon()).sqrt());
      Tensor mean = operands.size() > 2 ? inputs.get(3).minus(operands.get(2)) : inputs.get(3);
      Tensor weight = operands.get(1).times(factor.unsqueeze(1).unsqueeze(1).unsqueeze(1));
      return builder.apply(
          conv, operands.getFirst(), weight, inputs.get(2).minus(mean.times(factor)));
    });
  }

  /// After nearest 2x upsampling, a 3x3 window covers only 2x2 distinct pixels. Summing the weights
  /// that apply to the same pixel gives a 4x4 transposed convolution of the low-resolution map: 4/9
  /// of the FLOPs.
  public static Graph fuseUpsampling(Graph graph) {
    return graph.rewriteNodes((builder, _, op, inputs) -> {
      if (!op.equals(new Op.Conv(1, 1, 1))
          || !inputs.getFirst().op().equals(new Op.Upsample(2))
          || !inputs.get(1).shape().subList(2, 4).equals(List.of(3, 3))) {
        return builder.apply(op, inputs);
      }
      // Row r: the 3 taps through which input pixel i contributes to output pixel 2i − 1 + r.
      Tensor tapMatrix = builder.addConstant(List.of(4, 3), 0, 0, 1, 0, 1, 1, 1, 1, 0, 1, 0, 0);
      List<Tensor> operands = new ArrayList<>(inputs);
      operands.set(0, inputs.getFirst().inputs().getFirst());
      Tensor taps = tapMatrix.transposed();
      operands.set(1, inputs.get(1).matMul(taps).transposed().matMul(taps).permute(1, 0, 3, 2));
      return builder.apply(new Op.TransposedConv(2, 1), operands);
    });
  }
}
