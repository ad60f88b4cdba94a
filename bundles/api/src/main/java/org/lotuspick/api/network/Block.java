package org.lotuspick.api.network;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A module that backbones and necks request by name: a convolution or an entire stage.
@Role("block")
@ConsumerType
public interface Block {
  /// Returns `spec.width()` channels, with height and width divided by `spec.stride()`.
  Tensor apply(Tensor x, Scope scope, Spec spec);

  /// Block parameters. A convolution uses `kernel` and `stride`; a stage, `depth` and `residual`.
  ///
  /// @param width the number of output channels
  record Spec(int width, int kernel, int stride, int depth, boolean residual) {
    /// One convolution with a square kernel.
    public static Spec conv(int width, int kernel, int stride) {
      return new Spec(width, kernel, stride, 1, false);
    }

    /// `depth` units that preserve height and width; with `residual`, each has a skip connection.
    public static Spec stage(int width, int depth, boolean residual) {
      return new Spec(width, 1, 1, depth, residual);
    }
  }
}
