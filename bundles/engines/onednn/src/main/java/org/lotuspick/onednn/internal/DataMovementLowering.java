package org.lotuspick.onednn.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/// Lowers the data movement ops. Quantized values stay quantized.
record DataMovementLowering(ExecutionPlanBuilder planBuilder) {
  LoweredValue convertEncoding(LoweredValue x, TensorEncoding encoding) {
    if (x.encoding().equals(encoding)) {
      return x;
    }
    return x instanceof DeferredPrimitive deferred && !x.encoding().isQuantized()
        ? deferred.withEpilogue(UnaryOperator.identity(), encoding)
        : DeferredPrimitive.ofCopies(
            x.shape(), x.order(), encoding, target -> planBuilder.writeValue(x, target));
  }

  StridedView lowerReshape(LoweredValue x, List<Integer> shape) {
    StridedView view = planBuilder.materializeValue(x);
    return view.reshape(shape)
        .or(() -> planBuilder.toRowMajor(view, view.encoding()).reshape(shape))
        .orElseThrow();
  }

  /// Each input that is still deferred is written directly into the output.
  DeferredPrimitive lowerConcat(
      int axis, List<LoweredValue> inputs, List<Integer> shape, TensorEncoding floatEncoding) {
    LoweredValue firstInput = inputs.getFirst();
    boolean hasUniformEncoding =
        inputs.stream().allMatch(input -> input.encoding().equals(firstInput.encoding()));
    return DeferredPrimitive.ofCopies(
        shape,
        shape.size() == 4 && axis == 1 ? StrideMath.CHANNELS_LAST : firstInput.order(),
        hasUniformEncoding && firstInput.encoding().isQuantized()
            ? firstInput.encoding()
            : floatEncoding,
        target -> {
          int start = 0;
          for (LoweredValue input : inputs) {
            int end = start + input.shape().get(axis);
            planBuilder.writeValue(input, target.slice(axis, start, end));
            start = end;
          }
        });
  }

  /// Adds one strided copy for each position in the `factor` x `factor` block of an input pixel.
  DeferredPrimitive lowerUpsample(int factor, LoweredValue x, List<Integer> shape) {
    return DeferredPrimitive.ofCopies(
        shape,
        StrideMath.CHANNELS_LAST,
        x.encoding(),
        target -> {
          StridedView source = planBuilder.materializeValue(x);
          List<Integer> strides = new ArrayList<>(target.strides());
          strides.subList(2, 4).replaceAll(stride -> factor * stride);
          for (int row = 0; row < factor; row++) {
            for (int column = 0; column < factor; column++) {
              StridedView offsetView = target.slice(2, row, row + 1).slice(3, column, column + 1);
              planBuilder.writeValue(source, offsetView.withLayout(source.shape(), strides));
            }
          }
        });
  }

  StridedView lowerTake(int axis, LoweredValue x, LoweredValue indices, List<Integer> shape) {
    StridedView source = planBuilder.toRowMajor(x, x.encoding());
    StridedView indexView = planBuilder.toRowMajor(indices, TensorEncoding.F32);
    StridedView target = planBuilder.allocateView(shape, source.encoding());
    planBuilder.addJavaStep(
        () -> source.takeSlices(axis, indexView.read(), target.getMemory()),
        List.of(source, indexView, target));
    return target;
  }
}
