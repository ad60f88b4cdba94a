package org.lotuspick.dnnl;

import java.nio.ByteBuffer;
import java.util.List;

/// The memory layout of a tensor.
public sealed interface MemoryDescriptor {
  /// `strides` are in elements.
  record Strided(DataType type, List<Integer> sizes, List<Integer> strides)
      implements MemoryDescriptor {}

  /// The primitive selects the layout; [Primitive#queryMemoryDescriptor] returns it.
  record Any(DataType type, List<Integer> sizes) implements MemoryDescriptor {}

  /// A layout that a primitive selected, as oneDNN's serialized descriptor.
  record Opaque(ByteBuffer blob, long byteSize) implements MemoryDescriptor {}
}
