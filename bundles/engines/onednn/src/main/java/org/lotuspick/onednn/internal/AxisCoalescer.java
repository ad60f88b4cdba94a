package org.lotuspick.onednn.internal;

import java.util.ArrayList;
import java.util.List;

/// Views the dense operands of an element-wise primitive as channels-last images, for which oneDNN
/// has fast kernels. Axes that are adjacent in memory, and that each operand broadcasts
/// identically, are coalesced into one.
///
/// @param axisGroups the axes that are coalesced, outermost first
record AxisCoalescer(List<List<Integer>> axisGroups) {
  static AxisCoalescer of(List<Integer> shape, List<Integer> order, List<StridedView> operands) {
    List<List<Integer>> axisGroups = new ArrayList<>();
    List<Boolean> previousBroadcastFlags = List.of();
    for (int axis : order) {
      if (shape.get(axis) > 1) {
        List<Boolean> broadcastFlags =
            operands.stream().map(view -> view.shape().get(axis) == 1).toList();
        if (!broadcastFlags.equals(previousBroadcastFlags)) {
          axisGroups.add(new ArrayList<>());
        }
        axisGroups.getLast().add(axis);
        previousBroadcastFlags = broadcastFlags;
      }
    }
    while (axisGroups.size() < 3) {
      axisGroups.addFirst(List.of());
    }
    return new AxisCoalescer(axisGroups);
  }

  StridedView coalesceAxes(StridedView operand) {
    List<Integer> sizes =
        axisGroups.stream()
            .map(axes -> StrideMath.countElements(StrideMath.selectAxes(operand.shape(), axes)))
            .toList();
    List<Integer> channelsFirstPermutation =
        new ArrayList<>(StrideMath.createRowMajorOrder(sizes.size() - 1));
    channelsFirstPermutation.add(1, sizes.size() - 1);
    return operand
        .withLayout(sizes, StrideMath.computeStrides(sizes))
        .permute(channelsFirstPermutation);
  }
}
