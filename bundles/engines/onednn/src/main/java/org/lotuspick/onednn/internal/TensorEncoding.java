package org.lotuspick.onednn.internal;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.DataType;

/// The storage format of a tensor's elements. A u8 `q` represents `(q − zeroPoint) · scale`.
record TensorEncoding(DataType type, float scale, int zeroPoint) {
  static final TensorEncoding F32 = new TensorEncoding(DataType.F32, 1, 0);
  static final TensorEncoding BF16 = new TensorEncoding(DataType.BF16, 1, 0);
  static final TensorEncoding PIXELS = of(new Op.Quantize(1.0 / 255, 0));

  static TensorEncoding of(Op.Quantize op) {
    return new TensorEncoding(DataType.U8, (float) op.step(), op.zero());
  }

  boolean isQuantized() {
    return type == DataType.U8;
  }

  /// Whether the stored values differ from the real values that they represent.
  boolean hasScaleOrZeroPoint() {
    return scale != 1 || zeroPoint != 0;
  }

  float readElement(MemorySegment memory, long index) {
    return switch (type) {
      case BF16 -> Float.intBitsToFloat(memory.getAtIndex(ValueLayout.JAVA_SHORT, index) << 16);
      case U8 -> (Byte.toUnsignedInt(memory.get(ValueLayout.JAVA_BYTE, index)) - zeroPoint) * scale;
      default -> memory.getAtIndex(ValueLayout.JAVA_FLOAT, index);
    };
  }
}
