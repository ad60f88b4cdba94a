package org.lotuspick.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// Removes channel shuffles from a graph. A shuffled feature map is tracked, as its source tensor
/// and a permutation, to the next convolution, which then reads the source tensor with permuted
/// weights.
final class ChannelShuffleFoldingPass implements Graph.RewriteRule {
  /// Channel i is channel `permutation[i]` of `source`.
  private record PermutedTensor(Tensor source, List<Integer> permutation) {}

  /// The permuted tensors of the rewritten graph. Those that end up without a consumer are pruned.
  private final Map<Tensor, PermutedTensor> permutedTensors = new HashMap<>();

  @Override
  public Tensor rewriteNode(GraphBuilder builder, int index, Op op, List<Tensor> inputs) {
    if (op instanceof Op.Conv(int _, int _, int groupCount)
        && groupCount == 1
        && permutedTensors.containsKey(inputs.getFirst())) {
      PermutedTensor x = getPermutedTensor(inputs.getFirst());
      List<Tensor> operands = new ArrayList<>(inputs);
      operands.set(0, x.source);
      operands.set(1, applyInversePermutation(inputs.get(1), 1, x.permutation));
      return builder.apply(op, operands);
    }
    Tensor result = builder.apply(op, inputs);
    Optional<PermutedTensor> match = matchShuffle(result).or(() -> propagatePermutation(result));
    if (match.isPresent() && match.get().permutation.equals(createIdentityPermutation(result))) {
      return match.get().source;
    }
    match.ifPresent(permutedTensor -> permutedTensors.put(result, permutedTensor));
    return result;
  }

  /// Present if `result` is the output of [Tensor#shuffleChannels].
  private Optional<PermutedTensor> matchShuffle(Tensor result) {
    List<Tensor> producerChain =
        Stream.iterate(
                result, tensor -> !tensor.inputs().isEmpty(), tensor -> tensor.inputs().getFirst())
            .limit(5)
            .toList();
    if (!(result.op() instanceof Op.Permute)
        || producerChain.size() < 5
        || producerChain.get(3).shape().size() != 5) {
      return Optional.empty();
    }
    Tensor x = producerChain.getLast().inputs().getFirst();
    int groupCount = producerChain.get(3).shape().get(3);
    // The builder deduplicates ops, so tracing the shuffle again returns the identical tensor.
    if (x.shape().size() != 4
        || groupCount < 1
        || x.channels() < 1
        || x.channels() % groupCount != 0
        || !x.shuffleChannels(groupCount).equals(result)) {
      return Optional.empty();
    }
    PermutedTensor permutedInput = getPermutedTensor(x);
    int channelsPerGroup = x.channels() / groupCount;
    List<Integer> permutation =
        createIdentityPermutation(x).stream()
            .map(i -> i % groupCount * channelsPerGroup + i / groupCount)
            .map(permutedInput.permutation::get)
            .toList();
    return Optional.of(new PermutedTensor(permutedInput.source, permutation));
  }

  /// Present if the op of `result` commutes with a channel permutation and has a permuted input.
  private Optional<PermutedTensor> propagatePermutation(Tensor result) {
    List<Tensor> inputs = result.inputs();
    if (inputs.stream().noneMatch(permutedTensors::containsKey)) {
      return Optional.empty();
    }
    return switch (result.op()) {
      case Op.Unary _, Op.Upsample _, Op.MaxPool _ -> {
        PermutedTensor x = getPermutedTensor(inputs.getFirst());
        yield Optional.of(new PermutedTensor(x.source.apply(result.op()), x.permutation));
      }
      case Op.Concat(int axis) when axis == 1 -> {
        List<Integer> permutation = new ArrayList<>();
        List<Tensor> sources = new ArrayList<>();
        for (Tensor input : inputs) {
          PermutedTensor x = getPermutedTensor(input);
          int channelOffset = permutation.size();
          x.permutation.forEach(channel -> permutation.add(channelOffset + channel));
          sources.add(x.source);
        }
        yield Optional.of(new PermutedTensor(Tensor.concat(1, sources), permutation));
      }
      // A convolution that is added can output its channels in the source tensor's order.
      case Op.Binary(var fn)
          when fn == Op.Binary.Fn.ADD
              && inputs.get(1).op() instanceof Op.Conv conv
              && conv.groups() == 1
              && inputs.get(0).shape().equals(inputs.get(1).shape()) -> {
        PermutedTensor x = getPermutedTensor(inputs.getFirst());
        List<Tensor> operands = inputs.get(1).inputs();
        Tensor[] weights =
            operands.stream()
                .skip(1)
                .map(weight -> applyInversePermutation(weight, 0, x.permutation))
                .toArray(Tensor[]::new);
        Tensor sum = x.source.plus(operands.getFirst().apply(conv, weights));
        yield Optional.of(new PermutedTensor(sum, x.permutation));
      }
      default -> Optional.empty();
    };
  }

  private PermutedTensor getPermutedTensor(Tensor x) {
    return permutedTensors.getOrDefault(x, new PermutedTensor(x, createIdentityPermutation(x)));
  }

  private static Tensor applyInversePermutation(
      Tensor weights, int axis, List<Integer> permutation) {
    double[] inversePermutation = new double[permutation.size()];
    for (int i = 0; i < inversePermutation.length; i++) {
      inversePermutation[permutation.get(i)] = i;
    }
    return weights.take(
        axis, weights.graph().addConstant(List.of(inversePermutation.length), inversePermutation));
  }

  private static List<Integer> createIdentityPermutation(Tensor x) {
    return IntStream.range(0, x.channels()).boxed().toList();
  }
}
