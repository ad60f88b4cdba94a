package org.lotuspick.api.graph;

import org.jspecify.annotations.Nullable;

/// A dimension for [Tensor#reshape]: static, copied from a tensor by [Tensor#dim], or inferred.
public final class Dim {
  /// Inferred from the element count and the other dimensions. The result's size there is dynamic.
  public static final Dim REST = new Dim(ShapeInference.DYNAMIC, null, 0);

  final int size;
  final @Nullable Tensor source;
  final int axis;

  Dim(int size, @Nullable Tensor source, int axis) {
    this.size = size;
    this.source = source;
    this.axis = axis;
  }

  /// A static dimension of `size`.
  public static Dim of(int size) {
    return new Dim(size, null, 0);
  }
}
