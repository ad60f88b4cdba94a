package org.lotuspick.onednn.internal;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.Operation;

/// Lowers reductions, pooling and softmax.
record ReductionLowering(ExecutionPlanBuilder planBuilder, TensorEncoding floatEncoding) {
  /// Computes the max or the mean (also for `SUM`). Empty if the axes are not adjacent in memory.
  Optional<LoweredValue> lowerReduce(Op.Reduce op, LoweredValue x, List<Integer> shape) {
    List<Integer> order = x.order();
    List<Integer> nonUnitAxes = order.stream().filter(axis -> x.shape().get(axis) > 1).toList();
    List<Integer> reducedAxes = nonUnitAxes.stream().filter(op.axes()::contains).toList();
    if (reducedAxes.isEmpty()) {
      return Optional.of(x);
    }
    int firstReducedIndex = Collections.indexOfSubList(nonUnitAxes, reducedAxes);
    if (firstReducedIndex < 0) {
      return Optional.empty();
    }
    int outerSize =
        StrideMath.countElements(
            StrideMath.selectAxes(x.shape(), nonUnitAxes.subList(0, firstReducedIndex)));
    int reducedSize = StrideMath.countElements(StrideMath.selectAxes(x.shape(), reducedAxes));
    int innerSize = StrideMath.countElements(shape) / outerSize;
    StridedView source = planBuilder.toDense(x, order, selectFloatEncoding(x));
    StridedView target = planBuilder.allocateView(shape, order, source.encoding());
    boolean isMax = op.fn() == Op.Reduce.Fn.MAX;
    // oneDNN's reduction is fast only along the innermost axis, and its pooling only along others.
    planBuilder.addUnaryPrimitive(
        innerSize == 1
            ? new Operation.Reduction(isMax)
            : new Operation.Pooling(isMax, List.of(reducedSize, 1), 1, 0),
        toReductionView(source, outerSize, reducedSize, innerSize),
        toReductionView(target, outerSize, 1, innerSize));
    return Optional.of(target);
  }

  StridedView lowerMaxPool(Op.MaxPool op, LoweredValue x, List<Integer> shape) {
    StridedView target = planBuilder.allocateView(shape, StrideMath.CHANNELS_LAST, x.encoding());
    planBuilder.addUnaryPrimitive(
        new Operation.Pooling(true, List.of(op.kernel(), op.kernel()), op.stride(), op.padding()),
        planBuilder.toDense(x, StrideMath.CHANNELS_LAST, x.encoding()),
        target);
    return target;
  }

  StridedView lowerSoftmax(Op.Softmax op, LoweredValue x, TensorEncoding encoding) {
    StridedView target = planBuilder.allocateView(x.shape(), encoding);
    planBuilder.addUnaryPrimitive(
        new Operation.Softmax(op.axis(), op.logarithm()),
        planBuilder.toRowMajor(x, selectFloatEncoding(x)),
        target);
    return target;
  }

  private TensorEncoding selectFloatEncoding(LoweredValue x) {
    return x.encoding().isQuantized() ? floatEncoding : x.encoding();
  }

  /// Views the data as images of width 1, or as a matrix if `innerSize` is 1.
  private static StridedView toReductionView(
      StridedView view, int outerSize, int reducedSize, int innerSize) {
    List<Integer> imageShape = List.of(outerSize, innerSize, reducedSize, 1);
    return innerSize == 1
        ? view.withLayout(List.of(outerSize, reducedSize), List.of(reducedSize, 1))
        : view.withDenseLayout(imageShape, StrideMath.CHANNELS_LAST);
  }
}
