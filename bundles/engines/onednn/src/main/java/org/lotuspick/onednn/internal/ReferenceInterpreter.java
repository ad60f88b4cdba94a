package org.lotuspick.onednn.internal;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;

/// Evaluates every op in pure Java. It is written for simplicity, not for speed.
final class ReferenceInterpreter {
  private ReferenceInterpreter() {}

  static HostTensor evaluateOp(Op op, List<HostTensor> inputs) {
    return evaluateOp(op, inputs.stream().map(HostTensor::shape).toList(), inputs);
  }

  /// `inputs` may omit the trailing inputs of which `op` reads only the shape.
  static HostTensor evaluateOp(Op op, List<List<Integer>> shapes, List<HostTensor> inputs) {
    List<Integer> shape = inferShape(op, shapes);
    HostTensor x = inputs.isEmpty() ? HostTensor.ofScalar(0) : inputs.getFirst();
    return switch (op) {
      case Op.Input _, Op.Variable _, Op.Gradient _ ->
          throw new IllegalArgumentException(op + " cannot be computed in inference");
      case Op.Constant(var _, var values) -> generateTensor(shape, values::get);
      case Op.Unary(var fn) -> applyUnary(x, toOperator(fn));
      case Op.Quantize(double scale, int zeroPoint) ->
          applyUnary(
              x,
              value ->
                  (Math.clamp(Math.rint(value / scale) + zeroPoint, 0, 255) - zeroPoint) * scale);
      case Op.Binary(var fn) -> applyBinary(fn, x, inputs.get(1), shape);
      case Op.Where _ -> {
        float[] condition = broadcastValues(x, shape);
        float[] trueValues = broadcastValues(inputs.get(1), shape);
        float[] falseValues = broadcastValues(inputs.get(2), shape);
        yield generateTensor(shape, i -> condition[i] != 0 ? trueValues[i] : falseValues[i]);
      }
      case Op.Reduce(var fn, var _) -> reduceAxes(fn, x, shape);
      case Op.Softmax(int axis, boolean isLog) -> computeSoftmax(x, axis, isLog);
      case Op.Reshape _ -> new HostTensor(shape, x.values());
      case Op.Permute(var axes) -> {
        List<Integer> strides = StrideMath.selectAxes(StrideMath.computeStrides(x.shape()), axes);
        yield IndexingKernels.copyStrided(x, shape, strides, 0);
      }
      case Op.Slice(int axis, int start, int _) -> {
        List<Integer> strides = StrideMath.computeStrides(shapes.getFirst());
        yield IndexingKernels.copyStrided(x, shape, strides, start * strides.get(axis));
      }
      case Op.Concat(int axis) -> IndexingKernels.concatTensors(axis, inputs, shape);
      case Op.Take(int axis) -> IndexingKernels.takeSlices(axis, x, inputs.get(1), shape);
      case Op.Gather(int axis) -> IndexingKernels.gatherElements(axis, x, inputs.get(1), shape);
      case Op.Scatter scatter ->
          IndexingKernels.scatterElements(scatter, x, inputs.get(1), inputs.get(2));
      case Op.TopK(int axis, int _) -> IndexingKernels.selectTopK(axis, x, shape);
      case Op.Nonzero _ -> IndexingKernels.findNonzero(x);
      case Op.Range _ -> generateTensor(shape, i -> i);
      case Op.Size(int axis) -> HostTensor.ofScalar(shapes.getFirst().get(axis));
      case Op.MatMul _ -> multiplyMatrices(x, inputs.get(1), shape);
      case Op.Conv conv ->
          addBias(SlidingWindowKernels.convolve(conv, x, inputs.get(1), shape), inputs);
      case Op.TransposedConv conv ->
          addBias(SlidingWindowKernels.convolveTransposed(conv, x, inputs.get(1), shape), inputs);
      case Op.BatchNorm(double epsilon, double _) -> {
        float[] scale = broadcastPerChannel(inputs.get(1), shape);
        float[] channelBiases = broadcastPerChannel(inputs.get(2), shape);
        float[] mean = broadcastPerChannel(inputs.get(3), shape);
        float[] variance = broadcastPerChannel(inputs.get(4), shape);
        yield generateTensor(
            shape,
            i ->
                (x.values()[i] - mean[i]) / Math.sqrt(variance[i] + epsilon) * scale[i]
                    + channelBiases[i]);
      }
      case Op.MaxPool pool -> SlidingWindowKernels.computeMaxPool(pool, x, shape);
      case Op.Upsample(int factor) -> SlidingWindowKernels.upsampleNearest(factor, x, shape);
    };
  }

  /// Unlike [ShapeInference], it supports empty tensors, which an image without candidates
  /// produces.
  static List<Integer> inferShape(Op op, List<List<Integer>> inputShapes) {
    if (op instanceof Op.Concat(int axis)) {
      return StrideMath.replaceAt(
          inputShapes.getFirst(),
          axis,
          inputShapes.stream().mapToInt(shape -> shape.get(axis)).sum());
    }
    List<List<Integer>> dynamicShapes =
        inputShapes.stream().map(shape -> replaceSize(shape, 0, ShapeInference.DYNAMIC)).toList();
    return replaceSize(ShapeInference.inferShape(op, dynamicShapes), ShapeInference.DYNAMIC, 0);
  }

  static HostTensor generateTensor(List<Integer> shape, IntToDoubleFunction valueAtIndex) {
    float[] values = new float[StrideMath.countElements(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) valueAtIndex.applyAsDouble(i);
    }
    return new HostTensor(shape, values);
  }

  /// The values of `x`, broadcast to `shape`.
  static float[] broadcastValues(HostTensor x, List<Integer> shape) {
    if (x.shape().equals(shape)) {
      return x.values();
    }
    List<Integer> strides = StrideMath.computeBroadcastStrides(x.shape(), shape.size());
    return IndexingKernels.copyStrided(x, shape, strides, 0).values();
  }

  private static List<Integer> replaceSize(List<Integer> shape, int oldSize, int newSize) {
    return shape.contains(oldSize)
        ? shape.stream().map(size -> size == oldSize ? newSize : size).toList()
        : shape;
  }

  private static HostTensor applyUnary(HostTensor x, DoubleUnaryOperator function) {
    return generateTensor(x.shape(), i -> function.applyAsDouble(x.values()[i]));
  }

  private static HostTensor applyBinary(
      Op.Binary.Fn fn, HostTensor a, HostTensor b, List<Integer> shape) {
    float[] left = broadcastValues(a, shape);
    float[] right = broadcastValues(b, shape);
    float[] values = new float[left.length];
    DoubleBinaryOperator function = toOperator(fn);
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) function.applyAsDouble(left[i], right[i]);
    }
    return new HostTensor(shape, values);
  }

  private static HostTensor reduceAxes(Op.Reduce.Fn fn, HostTensor x, List<Integer> shape) {
    boolean isMax = fn == Op.Reduce.Fn.MAX;
    double[] results = new double[StrideMath.countElements(shape)];
    Arrays.fill(results, isMax ? Double.NEGATIVE_INFINITY : 0);
    int[] offsets =
        StrideMath.computeOffsets(
            x.shape(), StrideMath.computeBroadcastStrides(shape, shape.size()));
    for (int i = 0; i < offsets.length; i++) {
      double accumulator = results[offsets[i]];
      results[offsets[i]] =
          isMax ? Math.max(accumulator, x.values()[i]) : accumulator + x.values()[i];
    }
    double divisor = fn == Op.Reduce.Fn.MEAN ? (double) offsets.length / results.length : 1;
    return generateTensor(shape, i -> results[i] / divisor);
  }

  private static HostTensor computeSoftmax(HostTensor x, int axis, boolean isLog) {
    List<Integer> reducedShape = StrideMath.replaceAt(x.shape(), axis, 1);
    HostTensor shiftedLogits =
        applyBinary(
            Op.Binary.Fn.SUBTRACT, x, reduceAxes(Op.Reduce.Fn.MAX, x, reducedShape), x.shape());
    HostTensor expSum =
        reduceAxes(Op.Reduce.Fn.SUM, applyUnary(shiftedLogits, Math::exp), reducedShape);
    HostTensor logProbabilities =
        applyBinary(Op.Binary.Fn.SUBTRACT, shiftedLogits, applyUnary(expSum, Math::log), x.shape());
    return isLog ? logProbabilities : applyUnary(logProbabilities, Math::exp);
  }

  private static HostTensor multiplyMatrices(HostTensor a, HostTensor b, List<Integer> shape) {
    int lastAxis = shape.size() - 1;
    int innerSize = a.shape().getLast();
    int columnCount = shape.getLast();
    int[] rowOffsets = StrideMath.computeSliceOffsets(a.shape(), shape, lastAxis);
    int[] columnOffsets = StrideMath.computeSliceOffsets(b.shape(), shape, lastAxis - 1);
    return generateTensor(
        shape,
        i -> {
          double sum = 0;
          for (int k = 0; k < innerSize; k++) {
            sum +=
                (double) a.values()[rowOffsets[i] + k]
                    * b.values()[columnOffsets[i] + k * columnCount];
          }
          return sum;
        });
  }

  private static HostTensor addBias(HostTensor sums, List<HostTensor> inputs) {
    if (inputs.size() < 3) {
      return sums;
    }
    float[] bias = broadcastPerChannel(inputs.get(2), sums.shape());
    return generateTensor(sums.shape(), i -> sums.values()[i] + bias[i]);
  }

  private static float[] broadcastPerChannel(HostTensor vector, List<Integer> shape) {
    List<Integer> strides = StrideMath.replaceAt(Collections.nCopies(shape.size(), 0), 1, 1);
    return IndexingKernels.copyStrided(vector, shape, strides, 0).values();
  }

  private static DoubleUnaryOperator toOperator(Op.Unary.Fn fn) {
    return switch (fn) {
      case NEGATE -> x -> -x;
      case ABS -> Math::abs;
      case FLOOR -> Math::floor;
      case SQRT -> Math::sqrt;
      case EXP -> Math::exp;
      case LOG -> Math::log;
      case ATAN -> Math::atan;
      case TANH -> Math::tanh;
      case SIGMOID -> x -> 1 / (1 + Math.exp(-x));
      case SOFTPLUS -> x -> Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
      case RELU -> x -> Math.max(x, 0);
      case SILU -> x -> x / (1 + Math.exp(-x));
      case HARD_SWISH -> x -> x * Math.clamp(x / 6 + 0.5, 0, 1);
      case DETACH -> x -> x;
    };
  }

  private static DoubleBinaryOperator toOperator(Op.Binary.Fn fn) {
    return switch (fn) {
      case ADD -> Double::sum;
      case SUBTRACT -> (a, b) -> a - b;
      case MULTIPLY -> (a, b) -> a * b;
      case DIVIDE -> (a, b) -> a / b;
      case POWER -> Math::pow;
      case MIN -> Math::min;
      case MAX -> Math::max;
      case LESS -> (a, b) -> a < b ? 1 : 0;
      case EQUAL -> (a, b) -> a == b ? 1 : 0;
    };
  }
}
