package org.lotuspick.onednn.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/// Arithmetic on shapes and strides. An `order` lists a tensor's axes in memory order, outermost
/// first.
final class StrideMath {
  static final List<Integer> CHANNELS_LAST = List.of(0, 2, 3, 1);

  private StrideMath() {}

  static List<Integer> createRowMajorOrder(int rank) {
    return IntStream.range(0, rank).boxed().toList();
  }

  static int countElements(List<Integer> shape) {
    int elementCount = 1;
    for (int size : shape) {
      elementCount = Math.multiplyExact(elementCount, size);
    }
    return elementCount;
  }

  static List<Integer> computeStrides(List<Integer> shape) {
    return computeStrides(shape, createRowMajorOrder(shape.size()));
  }

  static List<Integer> computeStrides(List<Integer> shape, List<Integer> order) {
    Integer[] strides = new Integer[shape.size()];
    int stride = 1;
    for (int axis : order.reversed()) {
      strides[axis] = stride;
      stride *= shape.get(axis);
    }
    return List.of(strides);
  }

  /// The strides that read a row-major tensor of `shape` when it is broadcast to `rank`.
  static List<Integer> computeBroadcastStrides(List<Integer> shape, int rank) {
    List<Integer> sizes = padShape(shape, rank);
    List<Integer> strides = new ArrayList<>(computeStrides(sizes));
    for (int axis = 0; axis < rank; axis++) {
      if (sizes.get(axis) == 1) {
        strides.set(axis, 0);
      }
    }
    return strides;
  }

  /// Prepends axes of size 1 to `shape`, up to `rank`.
  static List<Integer> padShape(List<Integer> shape, int rank) {
    List<Integer> paddedShape = new ArrayList<>(Collections.nCopies(rank - shape.size(), 1));
    paddedShape.addAll(shape);
    return paddedShape;
  }

  static List<Integer> replaceAt(List<Integer> values, int axis, int value) {
    List<Integer> result = new ArrayList<>(values);
    result.set(axis, value);
    return result;
  }

  static List<Integer> selectAxes(List<Integer> values, List<Integer> axes) {
    return axes.stream().map(values::get).toList();
  }

  /// The memory offset of each element, in row-major order.
  static int[] computeOffsets(List<Integer> shape, List<Integer> strides) {
    int[] offsets = new int[countElements(shape)];
    for (int axis = shape.size() - 1, filledCount = 1; axis >= 0 && offsets.length > 0; axis--) {
      int size = shape.get(axis);
      int stride = strides.get(axis);
      for (int i = filledCount; i < size * filledCount; i++) {
        offsets[i] = offsets[i - filledCount] + stride;
      }
      filledCount *= size;
    }
    return offsets;
  }

  /// For each element of `targetShape`, its offset in a broadcast row-major tensor of `shape`, with
  /// the index along `axis` set to 0.
  static int[] computeSliceOffsets(List<Integer> shape, List<Integer> targetShape, int axis) {
    List<Integer> strides = computeBroadcastStrides(shape, targetShape.size());
    return computeOffsets(targetShape, replaceAt(strides, axis, 0));
  }
}
