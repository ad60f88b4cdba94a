package org.lotuspick.training.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.recipe.OptimizerIoNames;

/// Partitions the nodes of an optimizer graph into groups that one op can compute: the same step of
/// the same formula, for different parameters.
final class NodeGroups {
  /// How a group's values are laid out in its tensor.
  enum GroupLayout {
    /// Flattened and concatenated: the elementwise steps at a formula's start and end.
    FLAT,
    /// Along a new first axis: steps that depend on the shape, and all between them.
    STACKED,
    /// One unchanged node: values that all parameters share, and ops that cannot be stacked.
    SINGLE
  }

  /// @param nodeIndices in the order of the buffers
  record Group(GroupLayout layout, List<Integer> nodeIndices) {}

  private static final int SHARED_RANK = -1;

  private final Graph graph;
  private final List<List<Integer>> shapes;

  /// For each node, the buffer rank of the parameter that it belongs to, or [#SHARED_RANK].
  private final int[] parameterRanks;

  private final List<Group> groups = new ArrayList<>();
  private final int[] groupIndices;

  NodeGroups(Graph graph, List<List<Integer>> shapes, ParameterBuffers buffers) {
    this.graph = graph;
    this.shapes = shapes;
    parameterRanks = new int[shapes.size()];
    Arrays.setAll(
        parameterRanks,
        nodeIndex ->
            getOp(nodeIndex) instanceof Op.Variable variable
                ? buffers.getRank(variable)
                : nodeIndex == graph.getOutputIndex(OptimizerIoNames.GRADIENT_NORM)
                    ? SHARED_RANK
                    : getInputIndices(nodeIndex).stream()
                        .mapToInt(inputIndex -> parameterRanks[inputIndex])
                        .reduce(SHARED_RANK, Math::max));

    BitSet flatNodes = findFlatNodes();
    groupIndices = new int[shapes.size()];
    Map<Object, Integer> indicesByKey = new HashMap<>();
    for (int nodeIndex = 0; nodeIndex < shapes.size(); nodeIndex++) {
      GroupLayout layout =
          flatNodes.get(nodeIndex)
              ? GroupLayout.FLAT
              : isStackable(nodeIndex) ? GroupLayout.STACKED : GroupLayout.SINGLE;
      Object key =
          getOp(nodeIndex) instanceof Op.Variable variable
              ? buffers.getLocation(variable).buffer()
              : createKey(nodeIndex, layout);
      groupIndices[nodeIndex] = indicesByKey.computeIfAbsent(key, _ -> groups.size());
      if (groupIndices[nodeIndex] == groups.size()) {
        groups.add(new Group(layout, new ArrayList<>()));
      }
      groups.get(groupIndices[nodeIndex]).nodeIndices.add(nodeIndex);
    }
    groups.forEach(group ->
        group.nodeIndices.sort(Comparator.comparingInt(nodeIndex -> parameterRanks[nodeIndex])));
  }

  Group getGroup(int nodeIndex) {
    return groups.get(groupIndices[nodeIndex]);
  }

  /// Whether a node is the same for all parameters, such as the learning rate.
  boolean isShared(int nodeIndex) {
    return parameterRanks[nodeIndex] == SHARED_RANK;
  }

  /// Equal keys mean equal formulas up to this node, so no group can depend on itself. A flat node
  /// ignores how its stacked inputs were computed, which merges parameters of all shapes again.
  private Object createKey(int nodeIndex, GroupLayout layout) {
    if (layout == GroupLayout.SINGLE) {
      return nodeIndex;
    }
    List<Object> key = new ArrayList<>(List.of(layout, getOp(nodeIndex)));
    for (int inputIndex : getInputIndices(nodeIndex)) {
      boolean ignoresInputGroup =
          layout == GroupLayout.FLAT
              && !isShared(inputIndex)
              && getGroup(inputIndex).layout != GroupLayout.FLAT;
      key.add(ignoresInputGroup ? -1 : groupIndices[inputIndex]);
      key.add(
          layout == GroupLayout.FLAT
              ? shapes.get(inputIndex).equals(shapes.get(nodeIndex))
              : shapes.get(inputIndex));
    }
    return key;
  }

  /// The elementwise nodes whose ancestors, or whose descendants, are all elementwise.
  private BitSet findFlatNodes() {
    BitSet flatNodes = new BitSet();
    for (int nodeIndex = 0; nodeIndex < shapes.size(); nodeIndex++) {
      flatNodes.set(
          nodeIndex,
          isElementwise(nodeIndex)
              && getInputIndices(nodeIndex).stream()
                  .allMatch(inputIndex -> flatNodes.get(inputIndex) || isShared(inputIndex)));
    }
    BitSet nonElementwiseAncestors = new BitSet();
    for (int nodeIndex = shapes.size() - 1; nodeIndex >= 0; nodeIndex--) {
      if (isElementwise(nodeIndex) && !nonElementwiseAncestors.get(nodeIndex)) {
        flatNodes.set(nodeIndex);
      } else {
        getInputIndices(nodeIndex).forEach(nonElementwiseAncestors::set);
      }
    }
    return flatNodes;
  }

  private boolean isElementwise(int nodeIndex) {
    return hasFixedShapes(nodeIndex)
        && switch (getOp(nodeIndex)) {
          case Op.Variable _, Op.Gradient _, Op.Unary _, Op.Binary _, Op.Where _ ->
              getInputIndices(nodeIndex).stream()
                  .allMatch(inputIndex ->
                      ShapeInference.countElements(shapes.get(inputIndex)) == 1
                          || (!isShared(inputIndex)
                              && shapes.get(inputIndex).equals(shapes.get(nodeIndex))));
          default -> false;
        };
  }

  private boolean isStackable(int nodeIndex) {
    return hasFixedShapes(nodeIndex)
        && switch (getOp(nodeIndex)) {
          case Op.Unary _,
              Op.Binary _,
              Op.Where _,
              Op.Reduce _,
              Op.Softmax _,
              Op.Reshape _,
              Op.Permute _,
              Op.Slice _,
              Op.MatMul _ ->
              true;
          default -> false;
        };
  }

  private boolean hasFixedShapes(int nodeIndex) {
    return !isShared(nodeIndex)
        && !shapes.get(nodeIndex).contains(ShapeInference.DYNAMIC)
        && getInputIndices(nodeIndex).stream()
            .noneMatch(inputIndex -> shapes.get(inputIndex).contains(ShapeInference.DYNAMIC));
  }

  private Op getOp(int nodeIndex) {
    return graph.nodes().get(nodeIndex).op();
  }

  private List<Integer> getInputIndices(int nodeIndex) {
    return graph.nodes().get(nodeIndex).inputs();
  }
}
