package org.lotuspick.onednn.internal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.dnnl.MemoryDescriptor;

/// A tensor in a buffer. Slices, permutations and most reshapes only create another view.
///
/// @param offset in elements, like the strides
record StridedView(
    ArenaBuffer buffer,
    int offset,
    List<Integer> shape,
    List<Integer> strides,
    TensorEncoding encoding)
    implements LoweredValue.MaterializedValue {
  @Override
  public List<Integer> order() {
    return StrideMath.createRowMajorOrder(shape.size()).stream()
        .sorted(Comparator.comparing(strides::get).reversed())
        .toList();
  }

  /// Whether the elements are contiguous in memory, with the axes in `order`.
  boolean isDense(List<Integer> order) {
    List<Integer> denseStrides = StrideMath.computeStrides(shape, order);
    return order.stream()
        .allMatch(axis -> shape.get(axis) == 1 || denseStrides.get(axis).equals(strides.get(axis)));
  }

  boolean isRowMajorF32() {
    return encoding.equals(TensorEncoding.F32)
        && isDense(StrideMath.createRowMajorOrder(shape.size()));
  }

  StridedView slice(int axis, int start, int end) {
    List<Integer> newShape = StrideMath.replaceAt(shape, axis, end - start);
    return new StridedView(buffer, offset + start * strides.get(axis), newShape, strides, encoding);
  }

  StridedView permute(List<Integer> axes) {
    return withLayout(StrideMath.selectAxes(shape, axes), StrideMath.selectAxes(strides, axes));
  }

  /// A view of the raw stored values, with scale 1 and zero point 0.
  StridedView withoutQuantization() {
    return new StridedView(
        buffer, offset, shape, strides, new TensorEncoding(encoding.type(), 1, 0));
  }

  /// A view of the same memory with another shape and other strides.
  StridedView withLayout(List<Integer> newShape, List<Integer> newStrides) {
    return new StridedView(buffer, offset, newShape, newStrides, encoding);
  }

  /// A view of the same memory as a dense tensor of `newShape`, with the axes in `order`.
  StridedView withDenseLayout(List<Integer> newShape, List<Integer> order) {
    return withLayout(newShape, StrideMath.computeStrides(newShape, order));
  }

  /// Empty if it would have to merge axes that are not adjacent in memory.
  Optional<StridedView> reshape(List<Integer> newShape) {
    Integer[] newStrides = new Integer[newShape.size()];
    int axis = shape.size() - 1;
    // The unassigned part of the consumed axes: remainingSize elements, stride apart.
    int remainingSize = 1;
    int stride = 1;
    for (int i = newShape.size() - 1; i >= 0; i--) {
      for (; remainingSize % newShape.get(i) != 0; axis--) {
        if (remainingSize == 1) {
          stride = strides.get(axis);
        } else if (shape.get(axis) > 1 && strides.get(axis) != remainingSize * stride) {
          return Optional.empty();
        }
        remainingSize *= shape.get(axis);
      }
      newStrides[i] = stride;
      remainingSize /= newShape.get(i);
      stride *= newShape.get(i);
    }
    return Optional.of(withLayout(newShape, List.of(newStrides)));
  }

  /// Whether the elements form aligned 4-byte words along the last axis of `order`.
  boolean isWordAligned(List<Integer> order) {
    int elementsPerWord = Float.BYTES / encoding.type().getByteSize();
    return !order.isEmpty()
        && strides.get(order.getLast()) == 1
        && shape.get(order.getLast()) % elementsPerWord == 0
        && offset % elementsPerWord == 0
        && order.subList(0, order.size() - 1).stream()
            .allMatch(axis -> strides.get(axis) % elementsPerWord == 0);
  }

  /// Reinterprets those words as f32 elements.
  StridedView asWords(List<Integer> order) {
    int elementsPerWord = Float.BYTES / encoding.type().getByteSize();
    int innermostAxis = order.getLast();
    List<Integer> wordShape = new ArrayList<>(shape);
    wordShape.set(innermostAxis, shape.get(innermostAxis) / elementsPerWord);
    List<Integer> wordStrides = new ArrayList<>(strides);
    wordStrides.replaceAll(stride -> stride / elementsPerWord);
    wordStrides.set(innermostAxis, 1);
    return new StridedView(
        buffer, offset / elementsPerWord, wordShape, wordStrides, TensorEncoding.F32);
  }

  /// oneDNN does not support rank 0, so a scalar gets one axis of size 1.
  MemoryDescriptor toMemoryDescriptor() {
    return shape.isEmpty()
        ? new MemoryDescriptor.Strided(encoding.type(), List.of(1), List.of(1))
        : new MemoryDescriptor.Strided(encoding.type(), shape, strides);
  }

  long getAddress() {
    return buffer.getMemory().address() + (long) offset * encoding.type().getByteSize();
  }

  /// The buffer's memory, starting at the view's first element.
  MemorySegment getMemory() {
    return buffer.getMemory().asSlice((long) offset * encoding.type().getByteSize());
  }

  @Override
  public HostTensor read() {
    HostTensor hostTensor = HostTensor.createZeros(shape);
    float[] values = hostTensor.values();
    MemorySegment memory = getMemory();
    if (isRowMajorF32()) {
      MemorySegment.copy(memory, ValueLayout.JAVA_FLOAT, 0, values, 0, values.length);
    } else {
      int[] offsets = StrideMath.computeOffsets(shape, strides);
      for (int i = 0; i < values.length; i++) {
        values[i] = encoding.readElement(memory, offsets[i]);
      }
    }
    return hostTensor;
  }

  /// Copies the slices at `indices` along `axis` to `target`. The view must be row-major.
  void takeSlices(int axis, HostTensor indices, MemorySegment target) {
    int elementBytes = encoding.type().getByteSize();
    IndexingKernels.takeSlices(getMemory(), shape, elementBytes, axis, indices, target);
  }

  /// The view must be row-major f32.
  void write(HostTensor hostTensor) {
    getMemory().copyFrom(MemorySegment.ofArray(hostTensor.values()));
  }
}
