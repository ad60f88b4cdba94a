package org.lotuspick.onnxexport.internal;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.InferenceIoNames;

/// A head decodes only the above-threshold candidates of one image, so its output shapes are
/// data-dependent. This pass decodes all candidates of a whole batch: each value after the
/// network's last feature maps gets a leading batch axis.
final class BatchedDecodePass implements Graph.RewriteRule {
  private final Graph graph;
  private final BitSet networkNodes;
  private final BitSet imageDependentNodes;
  private final BitSet thresholdDependentNodes;

  /// The decoding nodes that have the batch axis.
  private final BitSet batchedNodes = new BitSet();

  /// A tensor of the decoding subgraph.
  private record Operand(Tensor tensor, boolean isBatched) {
    int getRank() {
      return tensor.shape().size() - (isBatched ? 1 : 0);
    }

    int mapAxis(int unbatchedAxis) {
      return unbatchedAxis + (isBatched ? 1 : 0);
    }

    /// Unsqueezes the tensor so that it broadcasts with operands of `rank`.
    Tensor alignToRank(int rank) {
      Tensor alignedTensor = tensor;
      for (int i = getRank(); isBatched && i < rank; i++) {
        alignedTensor = alignedTensor.unsqueeze(1);
      }
      return alignedTensor;
    }
  }

  private BatchedDecodePass(Graph graph) {
    this.graph = graph;
    networkNodes =
        InferenceIoNames.findAncestors(graph, InferenceIoNames.listFeatureMapNames(graph));
    imageDependentNodes = graph.findDownstreamNodes(op -> isInput(op, InferenceIoNames.IMAGE));
    thresholdDependentNodes =
        graph.findDownstreamNodes(op -> isInput(op, InferenceIoNames.THRESHOLD));
  }

  static Graph rewriteGraph(Graph graph) {
    return graph.rewriteNodes(new BatchedDecodePass(graph));
  }

  @Override
  public Tensor rewriteNode(GraphBuilder builder, int index, Op op, List<Tensor> inputs) {
    if (isInput(op, InferenceIoNames.THRESHOLD)) {
      return builder.addConstant(0);
    }
    if (networkNodes.get(index) || inputs.isEmpty()) {
      return builder.apply(op, inputs);
    }
    List<Operand> operands = new ArrayList<>();
    for (int inputNodeIndex : graph.nodes().get(index).inputs()) {
      Tensor input = inputs.get(operands.size());
      boolean isFeatureMap =
          networkNodes.get(inputNodeIndex)
              && imageDependentNodes.get(inputNodeIndex)
              && input.shape().size() == 4;
      operands.add(
          isFeatureMap
              ? new Operand(input.unsqueeze(1), true)
              : new Operand(input, batchedNodes.get(inputNodeIndex)));
    }
    Operand x = operands.getFirst();
    Operand result =
        switch (op) {
          case Op.Nonzero _ when thresholdDependentNodes.get(index) ->
              new Operand(x.tensor.range(x.mapAxis(0)), false);
          case Op.Range(int axis) -> new Operand(x.tensor.range(x.mapAxis(axis)), false);
          case Op.Size(int axis) -> new Operand(x.tensor.size(x.mapAxis(axis)), false);
          case Op.Reshape reshape ->
              new Operand(reshapeBatchedOperand(reshape, operands), x.isBatched);
          default ->
              operands.stream().anyMatch(Operand::isBatched)
                  ? new Operand(applyBatchedOp(op, operands), true)
                  : new Operand(builder.apply(op, inputs), false);
        };
    batchedNodes.set(index, result.isBatched);
    return result.tensor;
  }

  private static Tensor applyBatchedOp(Op op, List<Operand> operands) {
    Operand firstOperand = operands.getFirst();
    Tensor x = firstOperand.tensor;
    int rank = operands.stream().mapToInt(Operand::getRank).max().orElseThrow();
    List<Tensor> alignedInputs =
        operands.stream().map(operand -> operand.alignToRank(rank)).toList();
    return switch (op) {
      case Op.Unary _, Op.Quantize _, Op.Binary _, Op.Where _, Op.MatMul _ ->
          x.graph().apply(op, alignedInputs);
      case Op.Reduce(var fn, var axes) -> x.apply(new Op.Reduce(fn, shiftAxes(axes).toList()));
      case Op.Softmax(int axis, boolean isLog) -> x.apply(new Op.Softmax(axis + 1, isLog));
      case Op.Permute(var axes) ->
          x.apply(new Op.Permute(Stream.concat(Stream.of(0), shiftAxes(axes)).toList()));
      case Op.Slice(int axis, int from, int to) -> x.slice(axis + 1, from, to);
      case Op.TopK(int axis, int topCount) -> x.topK(axis + 1, topCount);
      case Op.Concat(int axis) -> Tensor.concat(axis + 1, broadcastToBatch(operands));
      case Op.Gather(int axis) ->
          x.graph().apply(new Op.Gather(axis + 1), broadcastToBatch(operands));
      case Op.Scatter(int axis, var fn) ->
          x.graph().apply(new Op.Scatter(axis + 1, fn), broadcastToBatch(operands));
      case Op.Take(int axis)
          when !operands.get(1).isBatched || (!firstOperand.isBatched && axis == 0) ->
          x.take(firstOperand.mapAxis(axis), operands.get(1).tensor);
      case Op.Conv _, Op.TransposedConv _, Op.BatchNorm _, Op.MaxPool _, Op.Upsample _
          when operands.stream().skip(1).noneMatch(Operand::isBatched) ->
          x.flatten(0, 1)
              .apply(op, operands.stream().skip(1).map(Operand::tensor).toArray(Tensor[]::new))
              .unflatten(0, x.dim(0), x.dim(1));
      default ->
          throw new BadInputException(
              "the head's decoding cannot be exported: it uses %s on per-image values"
                  .formatted(op.getClass().getSimpleName()));
    };
  }

  private static Tensor reshapeBatchedOperand(Op.Reshape op, List<Operand> operands) {
    Operand x = operands.getFirst();
    List<Dim> dims = new ArrayList<>(x.isBatched ? List.of(x.tensor.dim(0)) : List.of());
    int copiedDimCount = 0;
    for (int size : op.sizes()) {
      if (size == 0) {
        Operand source = operands.get(1 + copiedDimCount);
        dims.add(source.tensor.dim(source.mapAxis(op.axes().get(copiedDimCount++))));
      } else {
        dims.add(size == ShapeInference.DYNAMIC ? Dim.REST : Dim.of(size));
      }
    }
    return x.tensor.reshape(dims.toArray(Dim[]::new));
  }

  /// The operands, with the unbatched ones broadcast along the batch axis.
  private static List<Tensor> broadcastToBatch(List<Operand> operands) {
    Tensor batchedTensor =
        operands.stream().filter(Operand::isBatched).findFirst().orElseThrow().tensor;
    Operand zeros = new Operand(batchedTensor.range(0).times(0), true);
    return operands.stream()
        .map(operand ->
            operand.isBatched
                ? operand.tensor
                : operand.tensor.plus(zeros.alignToRank(operand.getRank())))
        .toList();
  }

  private static Stream<Integer> shiftAxes(List<Integer> axes) {
    return axes.stream().map(axis -> axis + 1);
  }

  private static boolean isInput(Op op, String name) {
    return op instanceof Op.Input input && input.name().equals(name);
  }
}
