package org.lotuspick.api.graph;

import java.util.List;

/// One operation of a [Graph]. Every value is a floating-point tensor: comparisons yield 0 or 1,
/// and indices are integers below 2²⁴. Axes are 0-based, and images are batch x channels x height x
/// width.
public sealed interface Op {
  /// A graph input. [ShapeInference#DYNAMIC] marks the dynamic dimensions of `shape`.
  record Input(String name, List<Integer> shape) implements Op {}

  /// A tensor that persists between runs.
  record Variable(String name, List<Integer> shape, Kind kind) implements Op {
    /// How training treats a variable.
    public enum Kind {
      /// Trainable, with weight decay.
      WEIGHT,
      /// Trainable, without weight decay.
      SCALE,
      /// Trainable, without weight decay, and with its own warm-up learning rate.
      BIAS,
      /// Not trainable: running statistics and optimizer state.
      STATE
    }

    /// Whether the variable is trainable.
    public boolean requiresGradient() {
      return kind != Kind.STATE;
    }
  }

  /// A constant tensor, with `values` in row-major order.
  record Constant(List<Integer> shape, List<Double> values) implements Op {}

  /// The gradient accumulated for a variable since the last optimizer step.
  record Gradient() implements Op {}

  /// An element-wise unary function.
  record Unary(Unary.Fn fn) implements Op {
    /// `DETACH` is the identity, but stops the gradient.
    public enum Fn {
      NEGATE,
      ABS,
      FLOOR,
      SQRT,
      EXP,
      LOG,
      ATAN,
      TANH,
      SIGMOID,
      SOFTPLUS,
      RELU,
      SILU,
      HARD_SWISH,
      DETACH
    }
  }

  /// An element-wise binary function, with broadcasting.
  record Binary(Binary.Fn fn) implements Op {
    /// `LESS` and `EQUAL` yield 0 or 1.
    public enum Fn {
      ADD,
      SUBTRACT,
      MULTIPLY,
      DIVIDE,
      POWER,
      MIN,
      MAX,
      LESS,
      EQUAL
    }
  }

  /// Selects the second input where the first is nonzero, else the third.
  record Where() implements Op {}

  /// Reduces each of `axes` to size 1.
  record Reduce(Reduce.Fn fn, List<Integer> axes) implements Op {
    /// The reduction function.
    public enum Fn {
      SUM,
      MEAN,
      MAX
    }
  }

  /// Softmax along `axis`, or log-softmax if `logarithm` is true.
  record Softmax(int axis, boolean logarithm) implements Op {}

  /// Reshapes to `sizes`. A size of [ShapeInference#DYNAMIC] is inferred; the n-th size of 0 is
  /// copied from the n-th additional input, at the n-th of `axes`.
  record Reshape(List<Integer> sizes, List<Integer> axes) implements Op {}

  /// Reorders the axes as given by `axes`.
  record Permute(List<Integer> axes) implements Op {}

  /// The indices from `from`, inclusive, to `to`, exclusive, along `axis`.
  record Slice(int axis, int from, int to) implements Op {}

  /// Concatenates the inputs along `axis`.
  record Concat(int axis) implements Op {}

  /// Selects slices by index: `axis` is replaced by the axes of the second input.
  record Take(int axis) implements Op {}

  /// Selects elements by index along `axis`; the other axes broadcast.
  record Gather(int axis) implements Op {}

  /// The first input with the third scattered into it along `axis`, at the indices in the second.
  /// The indices broadcast to the third input's shape.
  record Scatter(int axis, Scatter.Fn fn) implements Op {
    /// The reduction of values with the same index.
    public enum Fn {
      ADD,
      MAX
    }
  }

  /// The indices of the `count` largest elements along `axis`, in descending order of value.
  record TopK(int axis, int count) implements Op {}

  /// The indices of a vector's nonzero elements.
  record Nonzero() implements Op {}

  /// The vector 0, 1, 2... whose length is the input's size along `axis`.
  record Range(int axis) implements Op {}

  /// The input's size along `axis`, as a scalar.
  record Size(int axis) implements Op {}

  /// The matrix product over the last two axes; the others broadcast.
  record MatMul() implements Op {}

  /// Inputs: image, weight (out x in/groups x k x k) and, optionally, bias.
  record Conv(int stride, int padding, int groups) implements Op {}

  /// Inputs: image, weight (in x out x k x k) and, optionally, bias.
  record TransposedConv(int stride, int padding) implements Op {}

  /// Inputs: image, scale, shift, running mean and running variance. In training, it uses batch
  /// statistics and updates the running statistics with `momentum`.
  record BatchNorm(double epsilon, double momentum) implements Op {}

  /// The maximum of each `kernel` x `kernel` window.
  record MaxPool(int kernel, int stride, int padding) implements Op {}

  /// Nearest-neighbor upsampling by `factor` along height and width.
  record Upsample(int factor) implements Op {}

  /// Rounds each element to the nearest `(byte − zero) · step`, for a byte from 0 to 255. An engine
  /// may store the result as uint8, and quantize the weights of convolutions that read it to int8.
  record Quantize(double step, int zero) implements Op {}
}
