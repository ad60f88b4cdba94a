package org.lotuspick.model;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// Moves per-pixel ops before an upsampling: attention on an upsampled map, and that map's part of
/// a 1x1 convolution. At the lower resolution they take a quarter of the FLOPs.
final class UpsampleSinkingPass implements Graph.RewriteRule {
  /// A tensor that equals `source` upsampled along its last two axes.
  private record UpsampledTensor(Tensor source, Op.Upsample op) {}

  /// The upsampled tensors of the rewritten graph. Those that end up without a consumer are pruned.
  private final Map<Tensor, UpsampledTensor> upsampledTensors = new HashMap<>();

  @Override
  public Tensor rewriteNode(GraphBuilder builder, int index, Op op, List<Tensor> inputs) {
    Tensor result = builder.apply(op, inputs);
    if (op instanceof Op.Upsample upsample) {
      upsampledTensors.put(result, new UpsampledTensor(inputs.getFirst(), upsample));
      return result;
    }
    if (GraphOptimizer.isPointwise(result) && inputs.getFirst().op().equals(new Op.Concat(1))) {
      return splitConvolution(result);
    }
    List<Op.Upsample> upsampleOps =
        inputs.stream()
            .filter(upsampledTensors::containsKey)
            .map(input -> requireNonNull(upsampledTensors.get(input)).op)
            .distinct()
            .toList();
    if (upsampleOps.size() != 1 || !commutesWithUpsample(result)) {
      return result;
    }
    Tensor lowResolutionResult = builder.apply(op, inputs.stream().map(this::getSource).toList());
    if (hasUnitSpatialSize(result)) {
      return lowResolutionResult;
    }
    Tensor upsampledTensor =
        lowResolutionResult.shape().size() == 4
            ? lowResolutionResult.apply(upsampleOps.getFirst())
            : result;
    upsampledTensors.put(
        upsampledTensor, new UpsampledTensor(lowResolutionResult, upsampleOps.getFirst()));
    return upsampledTensor;
  }

  private boolean commutesWithUpsample(Tensor result) {
    List<Tensor> inputs = result.inputs();
    int heightAxis = inputs.getFirst().shape().size() - 2;
    return switch (result.op()) {
      case Op.Unary _, Op.Binary _ ->
          inputs.stream()
              .allMatch(input -> upsampledTensors.containsKey(input) || hasUnitSpatialSize(input));
      case Op.Slice slice -> slice.axis() < heightAxis;
      case Op.Concat(int axis) ->
          axis < heightAxis && inputs.stream().allMatch(upsampledTensors::containsKey);
      case Op.Reduce(var fn, var axes) ->
          fn != Op.Reduce.Fn.SUM && axes.equals(List.of(heightAxis, heightAxis + 1));
      // Batch, height and width are copied from the input itself, so only channels are regrouped.
      case Op.Reshape(var sizes, var axes) ->
          inputs.stream().distinct().count() == 1
              && axes.equals(List.of(0, heightAxis, heightAxis + 1))
              && sizes.getFirst() == 0
              && sizes.subList(sizes.size() - 2, sizes.size()).equals(List.of(0, 0));
      default -> false;
    };
  }

  /// A convolution of a concat is the sum of the convolutions of the concat's inputs.
  private Tensor splitConvolution(Tensor conv) {
    List<Tensor> concatInputs = conv.inputs().getFirst().inputs();
    UpsampledTensor firstInput = upsampledTensors.get(concatInputs.getFirst());
    if (firstInput == null || concatInputs.size() != 2) {
      return conv;
    }
    Tensor weights = conv.inputs().get(1);
    int channelCount = firstInput.source.channels();
    List<Tensor> remainingOperands = new ArrayList<>(conv.inputs());
    remainingOperands.set(0, concatInputs.getLast());
    remainingOperands.set(1, weights.slice(1, channelCount, weights.channels()));
    Tensor remainder = conv.graph().apply(conv.op(), remainingOperands);
    Tensor lowResolutionPart =
        firstInput.source.apply(conv.op(), weights.slice(1, 0, channelCount));
    return remainder.plus(lowResolutionPart.apply(firstInput.op));
  }

  private Tensor getSource(Tensor x) {
    UpsampledTensor upsampledTensor = upsampledTensors.get(x);
    return upsampledTensor == null ? x : upsampledTensor.source;
  }

  private static boolean hasUnitSpatialSize(Tensor x) {
    return x.shape().reversed().stream().limit(2).allMatch(size -> size == 1);
  }
}
