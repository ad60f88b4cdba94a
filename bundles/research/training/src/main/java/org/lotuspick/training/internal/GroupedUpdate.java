package org.lotuspick.training.internal;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.training.internal.ParameterBuffers.countElements;
import static org.lotuspick.training.internal.ParameterBuffers.reshapeIfNeeded;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.training.internal.NodeGroups.Group;
import org.lotuspick.training.internal.NodeGroups.GroupLayout;

/// Rewrites an optimizer graph, which has a formula for each parameter, into one op for each of its
/// [NodeGroups]. A GPU then launches hundreds of kernels instead of thousands.
final class GroupedUpdate {
  /// The elements of one or more nodes within a group's tensor.
  private record Span(Tensor tensor, int startIndex, int endIndex) {}

  private final Graph graph;
  private final ParameterBuffers buffers;
  private final GraphBuilder builder;
  private final List<List<Integer>> shapes;
  private final NodeGroups groups;
  private final Map<Integer, Span> spans = new HashMap<>();
  private final Map<List<Integer>, Op.Variable> segmentVariables = new LinkedHashMap<>();

  /// Records the new value of each buffer as an output of `builder`.
  GroupedUpdate(Graph graph, ParameterBuffers buffers, GraphBuilder builder) {
    this.graph = graph;
    this.buffers = buffers;
    this.builder = builder;
    shapes = graph.inferShapes(Map.of());
    groups = new NodeGroups(graph, shapes, buffers);
    buffers
        .getVariablesByBuffer()
        .forEach((buffer, variables) -> {
          if (graph.outputs().containsKey(variables.getFirst().name())) {
            Tensor updatedValue =
                flattenNodes(
                    variables.stream().map(Op.Variable::name).map(graph::getOutputIndex).toList());
            // A view of a buffer would change while the outputs are stored.
            boolean isView =
                updatedValue.op() instanceof Op.Variable || updatedValue.op() instanceof Op.Slice;
            builder.addOutput(
                buffer.name(), isView ? Tensor.concat(0, updatedValue) : updatedValue);
          }
        });
  }

  /// The value of [OptimizerIoNames#GRADIENT_NORM].
  Tensor getGradientNorm() {
    List<Integer> gradientNodes =
        IntStream.range(0, shapes.size())
            .filter(index -> graph.nodes().get(index).op() instanceof Op.Gradient)
            .limit(1)
            .mapToObj(groups::getGroup)
            .flatMap(group -> group.nodeIndices().stream())
            .toList();
    return flattenNodes(gradientNodes).squared().total().sqrt();
  }

  /// The values of the index vectors that the new graph reads as variables, by name.
  Map<String, HostTensor> createSegmentIndices() {
    Map<String, HostTensor> values = new LinkedHashMap<>();
    segmentVariables.forEach((elementCounts, variable) -> {
      HostTensor indices = HostTensor.createZeros(variable.shape());
      int offset = 0;
      for (int i = 0; i < elementCounts.size(); i++) {
        Arrays.fill(indices.values(), offset, offset + elementCounts.get(i), i);
        offset += elementCounts.get(i);
      }
      values.put(variable.name(), indices);
    });
    return values;
  }

  private Span getSpan(int nodeIndex) {
    if (!spans.containsKey(nodeIndex)) {
      Group group = groups.getGroup(nodeIndex);
      Tensor tensor = computeGroup(group);
      int offset = 0;
      for (int memberIndex : group.nodeIndices()) {
        spans.put(
            memberIndex, new Span(tensor, offset, offset + countElements(shapes.get(memberIndex))));
        offset += countElements(shapes.get(memberIndex));
      }
    }
    return requireNonNull(spans.get(nodeIndex));
  }

  private Tensor computeGroup(Group group) {
    int firstNodeIndex = group.nodeIndices().getFirst();
    Graph.Node node = graph.nodes().get(firstNodeIndex);
    if (firstNodeIndex == graph.getOutputIndex(OptimizerIoNames.GRADIENT_NORM)) {
      return getGradientNorm();
    }
    if (node.op() instanceof Op.Variable variable) {
      return builder.apply(buffers.getLocation(variable).buffer());
    }
    List<Tensor> operands =
        IntStream.range(0, node.inputs().size())
            .mapToObj(operandIndex -> getOperand(group, operandIndex))
            .toList();
    return group.layout() == GroupLayout.STACKED
        ? applyStackedOp(
            node.op(),
            operands,
            prependElement(group.nodeIndices().size(), shapes.get(firstNodeIndex)))
        : builder.apply(node.op(), operands);
  }

  /// The input at `operandIndex` of all the group's nodes, in the group's layout.
  private Tensor getOperand(Group group, int operandIndex) {
    List<Integer> inputIndices =
        group.nodeIndices().stream()
            .map(nodeIndex -> graph.nodes().get(nodeIndex).inputs().get(operandIndex))
            .toList();
    int firstInputIndex = inputIndices.getFirst();
    List<Integer> shape = shapes.get(firstInputIndex);
    List<Integer> resultShape = shapes.get(group.nodeIndices().getFirst());
    if (groups.isShared(firstInputIndex)) {
      Tensor sharedTensor = getSpan(firstInputIndex).tensor;
      return group.layout() == GroupLayout.FLAT
          ? reshapeIfNeeded(sharedTensor, List.of())
          : sharedTensor;
    }
    return switch (group.layout()) {
      case SINGLE ->
          groups.getGroup(firstInputIndex).layout() == GroupLayout.SINGLE
              ? getSpan(firstInputIndex).tensor
              : concatNodes(inputIndices, shape);
      case FLAT ->
          shape.equals(resultShape)
              ? flattenNodes(inputIndices)
              : flattenNodes(inputIndices).take(0, getSegmentIndices(group.nodeIndices()));
      case STACKED -> {
        // Broadcasting aligns the last axes, so an operand of lower rank is padded after the first.
        boolean broadcasts = graph.nodes().get(group.nodeIndices().getFirst()).inputs().size() > 1;
        List<Integer> paddedShape = new ArrayList<>(shape);
        paddedShape.addAll(
            0, Collections.nCopies(broadcasts ? resultShape.size() - shape.size() : 0, 1));
        yield concatNodes(inputIndices, prependElement(inputIndices.size(), paddedShape));
      }
    };
  }

  private Tensor applyStackedOp(Op op, List<Tensor> operands, List<Integer> shape) {
    return switch (op) {
      case Op.Reshape _ -> reshapeIfNeeded(operands.getFirst(), shape);
      case Op.Reduce(var fn, var axes) ->
          builder.apply(new Op.Reduce(fn, shiftAxes(axes)), operands);
      case Op.Permute(var axes) ->
          builder.apply(new Op.Permute(prependElement(0, shiftAxes(axes))), operands);
      case Op.Softmax(int axis, boolean isLogSoftmax) ->
          builder.apply(new Op.Softmax(axis + 1, isLogSoftmax), operands);
      case Op.Slice(int axis, int from, int to) ->
          builder.apply(new Op.Slice(axis + 1, from, to), operands);
      default -> builder.apply(op, operands);
    };
  }

  private Tensor flattenNodes(List<Integer> nodeIndices) {
    int length = nodeIndices.stream().mapToInt(index -> countElements(shapes.get(index))).sum();
    return concatNodes(nodeIndices, List.of(length));
  }

  /// Concatenates the elements of the nodes at `nodeIndices` and reshapes them to `shape`.
  private Tensor concatNodes(List<Integer> nodeIndices, List<Integer> shape) {
    List<Span> mergedSpans = new ArrayList<>();
    for (int nodeIndex : nodeIndices) {
      Span span = getSpan(nodeIndex);
      boolean isContiguous =
          !mergedSpans.isEmpty()
              && mergedSpans.getLast().tensor.equals(span.tensor)
              && mergedSpans.getLast().endIndex == span.startIndex;
      mergedSpans.add(
          isContiguous
              ? new Span(span.tensor, mergedSpans.removeLast().startIndex, span.endIndex)
              : span);
    }
    List<Tensor> vectors = mergedSpans.stream().map(GroupedUpdate::toVector).toList();
    return reshapeIfNeeded(
        vectors.size() == 1 ? vectors.getFirst() : Tensor.concat(0, vectors), shape);
  }

  /// Maps each element to its node's index in `nodeIndices`, to broadcast one scalar per node.
  private Tensor getSegmentIndices(List<Integer> nodeIndices) {
    List<Integer> elementCounts =
        nodeIndices.stream().map(nodeIndex -> countElements(shapes.get(nodeIndex))).toList();
    String name = "segments/" + segmentVariables.size();
    List<Integer> shape = List.of(elementCounts.stream().reduce(0, Integer::sum));
    return builder.apply(
        segmentVariables.computeIfAbsent(
            elementCounts, _ -> new Op.Variable(name, shape, Op.Variable.Kind.STATE)));
  }

  private static Tensor toVector(Span span) {
    int length = countElements(span.tensor.shape());
    Tensor vector = reshapeIfNeeded(span.tensor, List.of(length));
    return span.endIndex - span.startIndex == length
        ? vector
        : vector.slice(0, span.startIndex, span.endIndex);
  }

  private static List<Integer> shiftAxes(List<Integer> axes) {
    return axes.stream().map(axis -> axis + 1).toList();
  }

  private static List<Integer> prependElement(int head, List<Integer> tail) {
    return Stream.concat(Stream.of(head), tail.stream()).toList();
  }
}
