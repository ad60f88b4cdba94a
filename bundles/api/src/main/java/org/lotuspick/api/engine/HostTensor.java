package org.lotuspick.api.engine;

import java.util.List;
import org.lotuspick.api.graph.ShapeInference;

/// A tensor on the Java heap, in row-major order. The `values` array is shared, not copied.
public record HostTensor(List<Integer> shape, float[] values) implements InputValue {
  /// Requires the length of `values` to equal the element count of `shape`.
  public HostTensor {
    shape = List.copyOf(shape);
    if (ShapeInference.countElements(shape) != values.length) {
      throw new IllegalArgumentException(values.length + " values do not match the shape " + shape);
    }
  }

  /// Creates a rank-0 tensor.
  public static HostTensor ofScalar(double value) {
    return new HostTensor(List.of(), new float[] {(float) value});
  }

  /// Creates a zero-filled tensor of `shape`, whose values the caller may modify.
  public static HostTensor createZeros(List<Integer> shape) {
    return new HostTensor(shape, new float[Math.toIntExact(ShapeInference.countElements(shape))]);
  }

  /// The first value, which for a scalar is the only one.
  public float toScalar() {
    return values[0];
  }
}
