package org.lotuspick.torch.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Op;

/// Emits each op as a TorchScript expression. Scripts are code, so they may contain only numbers
/// and the fixed names below. Dtype 4 is int64, 6 is float32; memory format 2 is channels-last.
final class TorchScriptOps {
  /// The script's dummy argument is on the session's device.
  private static final String DEVICE_ARGUMENT = "device=ops.prim.device(a[0])";

  private TorchScriptOps() {}

  /// The expression for an op.
  ///
  /// @param inputs the expressions of the op's inputs
  /// @param inputShapes the shapes of those inputs
  static String emitExpression(
      Op op, List<String> inputs, List<List<Integer>> inputShapes, boolean isTraining) {
    String x = inputs.isEmpty() ? "" : inputs.getFirst();
    String y = inputs.size() < 2 ? "" : inputs.get(1);
    String bias = inputs.size() < 3 ? "None" : inputs.get(2);
    return switch (op) {
      case Op.Input _, Op.Variable _ ->
          throw new IllegalArgumentException(op + " is an argument of the script");
      case Op.Constant(var shape, var values) when shape.isEmpty() ->
          emitCall("scalar_tensor", formatNumber(values.getFirst()), DEVICE_ARGUMENT);
      case Op.Constant(var shape, var values) -> {
        List<String> numbers = values.stream().map(TorchScriptOps::formatNumber).toList();
        yield emitCall(
            "reshape", emitCall("tensor", numbers, "dtype=6", DEVICE_ARGUMENT), emitIntList(shape));
      }
      case Op.Gradient _ -> "unchecked_cast(Tensor, %s.grad)".formatted(x);
      case Op.Unary(var fn) -> emitCall(getOperatorName(fn), x);
      case Op.Binary(var fn) -> emitBinary(fn, x, y);
      case Op.Where _ -> emitCall("where", emitCall("ne", x, 0), y, inputs.get(2));
      case Op.Reduce reduce -> emitReduce(reduce, x, inputShapes.getFirst());
      case Op.Softmax(int axis, boolean isLogSoftmax) ->
          emitCall(isLogSoftmax ? "log_softmax" : "softmax", x, axis);
      case Op.Reshape reshape -> emitCall("reshape", x, emitReshapeSizes(reshape, inputs));
      case Op.Permute(var axes) -> emitCall("permute", x, emitIntList(axes));
      case Op.Slice(int axis, int from, int to) -> emitCall("slice", x, axis, from, to);
      case Op.Concat(int axis) -> emitCall("cat", inputs, axis);
      case Op.Take(int axis) -> {
        String selection = emitCall("index_select", x, axis, emitCall("flatten", castToInt64(y)));
        yield switch (inputShapes.get(1).size()) {
          case 0 -> emitCall("squeeze", selection, axis);
          case 1 -> selection;
          default -> emitCall("unflatten", selection, axis, emitCall("size", y));
        };
      }
      case Op.Gather(int axis) -> emitCall("take_along_dim", x, castToInt64(y), axis);
      case Op.Scatter(int axis, var fn) -> {
        String indices = emitCall("expand_as", castToInt64(y), inputs.get(2));
        String reduction = fn == Op.Scatter.Fn.ADD ? "\"sum\"" : "\"amax\"";
        yield emitCall("scatter_reduce", x, axis, indices, inputs.get(2), reduction);
      }
      case Op.TopK(int axis, int topCount) ->
          castToFloat32(emitCall("topk", x, topCount, axis) + "[1]");
      case Op.Nonzero _ -> castToFloat32(emitCall("flatten", emitCall("nonzero", x)));
      case Op.Range(int axis) ->
          emitCall("arange", emitCall("size", x, axis), "dtype=6", DEVICE_ARGUMENT);
      case Op.Size(int axis) ->
          emitCall("scalar_tensor", emitCall("size", x, axis), DEVICE_ARGUMENT);
      case Op.MatMul _ -> emitCall("matmul", x, y);
      case Op.Conv(int stride, int padding, int groups) ->
          emitCall("conv2d", x, y, bias, emitPair(stride), emitPair(padding), emitPair(1), groups);
      case Op.TransposedConv(int stride, int padding) ->
          emitCall("conv_transpose2d", x, y, bias, emitPair(stride), emitPair(padding));
      case Op.BatchNorm(double epsilon, double momentum) ->
          emitCall(
              "batch_norm",
              String.join(", ", inputs.subList(0, 5)),
              isTraining ? "True" : "False",
              formatNumber(momentum),
              formatNumber(epsilon),
              "False");
      case Op.MaxPool(int kernel, int stride, int padding) ->
          emitCall("max_pool2d", x, emitPair(kernel), emitPair(stride), emitPair(padding));
      case Op.Quantize(double scale, int zeroPoint) ->
          emitCall(
              "fake_quantize_per_tensor_affine",
              castToFloat32(x),
              formatNumber(scale),
              zeroPoint,
              0,
              255);
      case Op.Upsample(int factor) ->
          emitCall("upsample_nearest2d", x, "None", emitPair(formatNumber(factor)));
    };
  }

  static String castToFloat32(String x) {
    return emitCall("to", x, 6);
  }

  static String castToBf16(String x) {
    return emitCall("to", x, 15);
  }

  /// Copies through pinned memory, because a copy from pageable memory blocks on the GPU's queue.
  static String copyToGpu(String x) {
    return emitCall("to", emitCall("pin_memory", x), DEVICE_ARGUMENT, "non_blocking=True");
  }

  static String emitContiguous(String imageExpression, boolean channelsLast) {
    return emitCall("contiguous", imageExpression, "memory_format=" + (channelsLast ? 2 : 0));
  }

  /// The identity on a channels-last tensor, through views that make its gradient contiguous. The
  /// gradient of a concatenation is strided slices, on which activation kernels are not vectorized.
  static String withDenseGradient(String imageExpression) {
    String nhwcView = emitCall("permute", imageExpression, List.of(0, 2, 3, 1));
    String denseView = emitCall("view_as", emitCall("flatten", nhwcView), nhwcView);
    return emitCall("permute", denseView, List.of(0, 3, 1, 2));
  }

  private static String getOperatorName(Op.Unary.Fn fn) {
    return switch (fn) {
      case NEGATE -> "neg";
      case HARD_SWISH -> "hardswish";
      case ABS, FLOOR, SQRT, EXP, LOG, ATAN, TANH, SIGMOID, SOFTPLUS, RELU, SILU, DETACH ->
          fn.name().toLowerCase(Locale.ROOT);
    };
  }

  private static String emitBinary(Op.Binary.Fn fn, String a, String b) {
    return switch (fn) {
      case ADD -> emitCall("add", a, b);
      case SUBTRACT -> emitCall("sub", a, b);
      case MULTIPLY -> emitCall("mul", a, b);
      case DIVIDE -> emitCall("div", a, b);
      case POWER -> emitCall("pow", a, b);
      case MIN -> emitCall("minimum", a, b);
      case MAX -> emitCall("maximum", a, b);
      case LESS -> castToFloat32(emitCall("lt", a, b));
      case EQUAL -> castToFloat32(emitCall("eq", a, b));
    };
  }

  private static String emitReduce(Op.Reduce op, String x, List<Integer> shape) {
    String axes = emitIntList(op.axes());
    return switch (op.fn()) {
      case SUM -> emitCall("sum", x, axes, "True");
      case MEAN -> emitCall("mean", x, axes, "True");
      // Pooling saves the argmax, whereas amax searches for it again in the backward pass.
      case MAX ->
          shape.size() == 4 && op.axes().equals(List.of(2, 3))
              ? emitCall("adaptive_max_pool2d", x, emitPair(1)) + "[0]"
              : emitCall("amax", x, axes, "True");
    };
  }

  private static String emitReshapeSizes(Op.Reshape op, List<String> inputs) {
    List<String> sizes = new ArrayList<>();
    int copiedAxisCount = 0;
    for (int size : op.sizes()) {
      if (size == 0) {
        sizes.add(
            emitCall("size", inputs.get(1 + copiedAxisCount), op.axes().get(copiedAxisCount)));
        copiedAxisCount++;
      } else {
        sizes.add(String.valueOf(size));
      }
    }
    return emitIntList(sizes);
  }

  private static String emitIntList(List<?> items) {
    return "annotate(List[int], %s)".formatted(items);
  }

  private static String castToInt64(String x) {
    return emitCall("to", x, 4);
  }

  private static String emitPair(Object value) {
    return List.of(value, value).toString();
  }

  static String formatNumber(double value) {
    return Double.toString(value).replace('E', 'e');
  }

  static String emitCall(String functionName, Object... arguments) {
    return Stream.of(arguments)
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "torch." + functionName + "(", ")"));
  }
}
