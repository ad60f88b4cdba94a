package org.lotuspick.onednn.internal;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;

/// The indexing ops of the [ReferenceInterpreter]. An out-of-range index throws an exception.
final class IndexingKernels {
  private IndexingKernels() {}

  static HostTensor copyStrided(
      HostTensor x, List<Integer> shape, List<Integer> strides, int offset) {
    int[] offsets = StrideMath.computeOffsets(shape, strides);
    float[] sourceValues = x.values();
    float[] values = new float[offsets.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = sourceValues[offset + offsets[i]];
    }
    return new HostTensor(shape, values);
  }

  static HostTensor concatTensors(int axis, List<HostTensor> inputs, List<Integer> shape) {
    HostTensor result = HostTensor.createZeros(shape);
    int outerCount = StrideMath.countElements(shape.subList(0, axis));
    for (int i = 0, writeOffset = 0; i < outerCount; i++) {
      for (HostTensor input : inputs) {
        int blockLength = input.values().length / outerCount;
        System.arraycopy(
            input.values(), i * blockLength, result.values(), writeOffset, blockLength);
        writeOffset += blockLength;
      }
    }
    return result;
  }

  static HostTensor takeSlices(int axis, HostTensor x, HostTensor indices, List<Integer> shape) {
    HostTensor result = HostTensor.createZeros(shape);
    MemorySegment source = MemorySegment.ofArray(x.values());
    takeSlices(
        source, x.shape(), Float.BYTES, axis, indices, MemorySegment.ofArray(result.values()));
    return result;
  }

  /// Copies between row-major tensors whose elements have `elementBytes` bytes.
  static void takeSlices(
      MemorySegment source,
      List<Integer> shape,
      int elementBytes,
      int axis,
      HostTensor indices,
      MemorySegment target) {
    int outerCount = StrideMath.countElements(shape.subList(0, axis));
    int axisSize = shape.get(axis);
    long blockBytes =
        (long) elementBytes * StrideMath.countElements(shape.subList(axis + 1, shape.size()));
    long writeOffset = 0;
    for (long i = 0; i < outerCount; i++) {
      for (float index : indices.values()) {
        long readOffset = (i * axisSize + Objects.checkIndex((int) index, axisSize)) * blockBytes;
        MemorySegment.copy(source, readOffset, target, writeOffset, blockBytes);
        writeOffset += blockBytes;
      }
    }
  }

  static HostTensor gatherElements(
      int axis, HostTensor x, HostTensor indices, List<Integer> shape) {
    int[] offsets = computeIndexedOffsets(axis, x.shape(), indices, shape);
    return ReferenceInterpreter.generateTensor(shape, i -> x.values()[offsets[i]]);
  }

  static HostTensor scatterElements(
      Op.Scatter op, HostTensor x, HostTensor indices, HostTensor updates) {
    int[] offsets = computeIndexedOffsets(op.axis(), x.shape(), indices, updates.shape());
    float[] values = x.values().clone();
    for (int i = 0; i < offsets.length; i++) {
      float currentValue = values[offsets[i]];
      float update = updates.values()[i];
      values[offsets[i]] =
          op.fn() == Op.Scatter.Fn.ADD ? currentValue + update : Math.max(currentValue, update);
    }
    return new HostTensor(x.shape(), values);
  }

  static HostTensor selectTopK(int axis, HostTensor x, List<Integer> shape) {
    List<Integer> reducedShape = StrideMath.replaceAt(shape, axis, 1);
    int[] sourceOffsets =
        StrideMath.computeOffsets(reducedShape, StrideMath.computeStrides(x.shape()));
    int[] targetOffsets = StrideMath.computeOffsets(reducedShape, StrideMath.computeStrides(shape));
    int stride = StrideMath.computeStrides(shape).get(axis);
    HostTensor result = HostTensor.createZeros(shape);
    for (int sliceIndex = 0; sliceIndex < sourceOffsets.length; sliceIndex++) {
      int startOffset = sourceOffsets[sliceIndex];
      List<Integer> sortedIndices =
          new ArrayList<>(StrideMath.createRowMajorOrder(x.shape().get(axis)));
      sortedIndices.sort(
          Comparator.comparingDouble(index -> -x.values()[startOffset + index * stride]));
      for (int rank = 0; rank < shape.get(axis); rank++) {
        result.values()[targetOffsets[sliceIndex] + rank * stride] = sortedIndices.get(rank);
      }
    }
    return result;
  }

  static HostTensor findNonzero(HostTensor x) {
    float[] values = x.values();
    IntStream.Builder nonzeroIndices = IntStream.builder();
    for (int i = 0; i < values.length; i++) {
      if (values[i] != 0) {
        nonzeroIndices.add(i);
      }
    }
    int[] indices = nonzeroIndices.build().toArray();
    return ReferenceInterpreter.generateTensor(List.of(indices.length), i -> indices[i]);
  }

  /// For each element of `shape`, the offset in a tensor that `indices` selects along `axis`.
  private static int[] computeIndexedOffsets(
      int axis, List<Integer> tensorShape, HostTensor indices, List<Integer> shape) {
    int[] offsets = StrideMath.computeSliceOffsets(tensorShape, shape, axis);
    float[] expandedIndices = ReferenceInterpreter.broadcastValues(indices, shape);
    int stride = StrideMath.computeStrides(tensorShape).get(axis);
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] += stride * Objects.checkIndex((int) expandedIndices[i], tensorShape.get(axis));
    }
    return offsets;
  }
}
