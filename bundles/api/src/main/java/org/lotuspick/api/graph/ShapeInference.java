package org.lotuspick.api.graph;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/// Shape inference for each op. It is used in tracing, where some sizes are [#DYNAMIC], in
/// complexity counting, where all are static, and to validate a graph that was read from a file.
public final class ShapeInference {
  /// A dynamic dimension, whose size is known only at run time.
  public static final int DYNAMIC = -1;

  private ShapeInference() {}

  /// The number of elements of `shape`, or [#DYNAMIC] if any dimension is dynamic.
  public static long countElements(List<Integer> shape) {
    if (shape.contains(DYNAMIC)) {
      return DYNAMIC;
    }
    long elementCount = 1;
    for (int size : shape) {
      elementCount = Math.multiplyExact(elementCount, size);
    }
    return elementCount;
  }

  /// The output shape of `op` for `inputShapes`.
  ///
  /// @throws IllegalArgumentException if `inputShapes` are invalid for `op`
  public static List<Integer> inferShape(Op op, List<List<Integer>> inputShapes) {
    try {
      List<Integer> shape = List.copyOf(inferUncheckedShape(op, inputShapes));
      checkArgument(shape.stream().allMatch(size -> size > 0 || size == DYNAMIC));
      return shape;
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "%s is incompatible with the input shapes %s".formatted(op, inputShapes), e);
    }
  }

  private static List<Integer> inferUncheckedShape(Op op, List<List<Integer>> inputShapes) {
    List<Integer> inputShape = inputShapes.isEmpty() ? List.of() : inputShapes.getFirst();
    return switch (op) {
      case Op.Input input -> input.shape();
      case Op.Variable variable -> variable.shape();
      case Op.Constant(var shape, var values) -> {
        checkArgument(
            countElements(shape) == values.size() && values.stream().allMatch(Double::isFinite));
        yield shape;
      }
      case Op.Gradient _, Op.Unary _ -> inputShapes.get(0);
      case Op.Quantize(double step, int zeroPoint) -> {
        checkArgument(step > 0 && Double.isFinite(step) && zeroPoint >= 0 && zeroPoint <= 255);
        yield inputShapes.get(0);
      }
      case Op.Binary _ -> broadcastShapes(inputShape, inputShapes.get(1));
      case Op.Where _ ->
          broadcastShapes(broadcastShapes(inputShape, inputShapes.get(1)), inputShapes.get(2));
      case Op.Reduce(var _, var axes) -> {
        List<Integer> shape = new ArrayList<>(inputShape);
        axes.forEach(axis -> shape.set(axis, 1));
        yield shape;
      }
      case Op.Softmax(int axis, var _) -> withSize(inputShape, axis, inputShape.get(axis));
      case Op.Reshape reshape -> inferReshapeShape(reshape, inputShapes);
      case Op.Permute(var axes) -> {
        checkArgument(Set.copyOf(axes).size() == inputShape.size());
        yield axes.stream().map(inputShape::get).toList();
      }
      case Op.Slice(int axis, int from, int to) -> {
        int size = inputShape.get(axis);
        checkArgument(0 <= from && from < to && (size == DYNAMIC || to <= size));
        yield withSize(inputShape, axis, to - from);
      }
      case Op.Concat(int axis) ->
          inputShapes.stream()
              .reduce((left, right) -> inferConcatShape(left, right, axis))
              .orElse(inputShape);
      case Op.Take(int axis) -> {
        List<Integer> shape = new ArrayList<>(inputShape);
        shape.remove(/* index */ axis);
        shape.addAll(axis, inputShapes.get(1));
        yield shape;
      }
      case Op.Gather(int axis) ->
          broadcastShapes(withSize(inputShape, axis, 1), inputShapes.get(1));
      case Op.Scatter(int axis, var _) -> {
        checkArgument(
            broadcastShapes(inputShapes.get(1), inputShapes.get(2)).size() == inputShape.size());
        yield withSize(inputShape, axis, inputShape.get(axis));
      }
      case Op.TopK(int axis, int topCount) -> withSize(inputShape, axis, topCount);
      case Op.Nonzero _ -> {
        checkArgument(inputShape.size() == 1);
        yield List.of(DYNAMIC);
      }
      case Op.Range(int axis) -> List.of(inputShape.get(axis));
      case Op.Size(int axis) -> {
        Objects.checkIndex(axis, inputShape.size());
        yield List.of();
      }
      case Op.MatMul _ -> inferMatMulShape(inputShape, inputShapes.get(1));
      case Op.Conv(int stride, int padding, int groups) -> {
        List<Integer> weightShape = inputShapes.get(1);
        checkArgument(
            inputShape.get(1) == weightShape.get(1) * groups && weightShape.get(0) % groups == 0);
        IntUnaryOperator mapSize = size -> (size + 2 * padding - weightShape.get(2)) / stride + 1;
        yield inferImageShape(inputShape, weightShape.get(0), mapSize);
      }
      case Op.TransposedConv(int stride, int padding) -> {
        List<Integer> weightShape = inputShapes.get(1);
        checkArgument(inputShape.get(1).equals(weightShape.get(0)));
        IntUnaryOperator mapSize = size -> (size - 1) * stride - 2 * padding + weightShape.get(2);
        yield inferImageShape(inputShape, weightShape.get(1), mapSize);
      }
      case Op.BatchNorm(double epsilon, double momentum) -> {
        checkArgument(
            Double.isFinite(epsilon + momentum)
                && inputShapes.subList(1, 5).stream().allMatch(List.of(inputShape.get(1))::equals));
        yield inputShape;
      }
      case Op.MaxPool(int kernel, int stride, int padding) ->
          inferImageShape(
              inputShape, inputShape.get(1), size -> (size + 2 * padding - kernel) / stride + 1);
      case Op.Upsample(int factor) ->
          inferImageShape(inputShape, inputShape.get(1), size -> Math.multiplyExact(size, factor));
    };
  }

  private static List<Integer> inferImageShape(
      List<Integer> inputShape, int channelCount, IntUnaryOperator sizeFunction) {
    checkArgument(inputShape.size() == 4);
    IntUnaryOperator mapStaticSize =
        size -> size == DYNAMIC ? DYNAMIC : sizeFunction.applyAsInt(size);
    return List.of(
        inputShape.get(0),
        channelCount,
        mapStaticSize.applyAsInt(inputShape.get(2)),
        mapStaticSize.applyAsInt(inputShape.get(3)));
  }

  private static List<Integer> inferReshapeShape(Op.Reshape op, List<List<Integer>> inputShapes) {
    List<Integer> shape = new ArrayList<>();
    int copiedCount = 0;
    for (int size : op.sizes()) {
      if (size == 0) {
        shape.add(inputShapes.get(1 + copiedCount).get(op.axes().get(copiedCount)));
        copiedCount++;
      } else {
        shape.add(size);
      }
    }
    long elementCount = countElements(inputShapes.get(0));
    int inferredAxis = op.sizes().indexOf(DYNAMIC);
    if (inferredAxis >= 0 && elementCount != DYNAMIC) {
      long knownCount = countElements(withSize(shape, inferredAxis, 1));
      if (knownCount != DYNAMIC) {
        shape.set(inferredAxis, Math.toIntExact(elementCount / knownCount));
      }
    }
    checkArgument(
        elementCount == DYNAMIC
            || countElements(shape) == DYNAMIC
            || countElements(shape) == elementCount);
    return shape;
  }

  private static List<Integer> inferConcatShape(
      List<Integer> leftShape, List<Integer> rightShape, int axis) {
    checkArgument(leftShape.size() == rightShape.size());
    return IntStream.range(0, leftShape.size())
        .mapToObj(i ->
            i != axis
                ? unifySizes(leftShape.get(i), rightShape.get(i))
                : leftShape.get(i) == DYNAMIC || rightShape.get(i) == DYNAMIC
                    ? DYNAMIC
                    : leftShape.get(i) + rightShape.get(i))
        .toList();
  }

  private static List<Integer> inferMatMulShape(List<Integer> leftShape, List<Integer> rightShape) {
    checkArgument(
        areCompatible(leftShape.get(leftShape.size() - 1), rightShape.get(rightShape.size() - 2)));
    return broadcastShapes(
        withSize(leftShape, leftShape.size() - 1, 1),
        withSize(rightShape, rightShape.size() - 2, 1));
  }

  private static List<Integer> broadcastShapes(List<Integer> leftShape, List<Integer> rightShape) {
    List<Integer> shape = new ArrayList<>();
    for (int i = Math.max(leftShape.size(), rightShape.size()); i > 0; i--) {
      int leftSize = i > leftShape.size() ? 1 : leftShape.get(leftShape.size() - i);
      int rightSize = i > rightShape.size() ? 1 : rightShape.get(rightShape.size() - i);
      shape.add(
          leftSize == 1 ? rightSize : rightSize == 1 ? leftSize : unifySizes(leftSize, rightSize));
    }
    return shape;
  }

  private static int unifySizes(int leftSize, int rightSize) {
    checkArgument(areCompatible(leftSize, rightSize));
    return leftSize == DYNAMIC ? rightSize : leftSize;
  }

  private static boolean areCompatible(int leftSize, int rightSize) {
    return leftSize == rightSize || leftSize == DYNAMIC || rightSize == DYNAMIC;
  }

  private static List<Integer> withSize(List<Integer> shape, int axis, int size) {
    List<Integer> newShape = new ArrayList<>(shape);
    newShape.set(axis, size);
    return newShape;
  }

  private static void checkArgument(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
  }
}
