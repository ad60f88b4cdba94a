package org.lotuspick.onednn.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.lotuspick.dnnl.PostOp;

/// The post-ops that a primitive applies to each output element before it stores it.
///
/// @param operands the right operands of the binary post-ops, in order
record Epilogue(List<PostOp> ops, List<StridedView> operands) {
  static final Epilogue EMPTY = new Epilogue(List.of(), List.of());

  /// oneDNN's limit is 32, and one node may add several.
  private static final int MAX_POST_OP_COUNT = 24;

  boolean isFull() {
    return ops.size() >= MAX_POST_OP_COUNT;
  }

  Epilogue appendLinear(float scale, float offset) {
    return appendUnary(new PostOp.Unary(PostOp.Unary.Fn.LINEAR, scale, offset));
  }

  /// Consecutive linear post-ops are merged into one.
  Epilogue appendUnary(PostOp.Unary op) {
    if (op.fn() != PostOp.Unary.Fn.LINEAR) {
      return new Epilogue(appendElement(ops, op), operands);
    }
    if (!ops.isEmpty() && ops.getLast() instanceof PostOp.Unary lastOp && lastOp.fn() == op.fn()) {
      return dropLastOp()
          .appendLinear(op.alpha() * lastOp.alpha(), op.alpha() * lastOp.beta() + op.beta());
    }
    return op.alpha() == 1 && op.beta() == 0
        ? this
        : new Epilogue(appendElement(ops, op), operands);
  }

  /// Uses the stored values of `operand`, without dequantization.
  Epilogue appendBinary(PostOp.Binary fn, StridedView operand) {
    return new Epilogue(appendElement(ops, fn), appendElement(operands, operand));
  }

  /// Adds the dequantized values of `operand`.
  Epilogue appendDequantizedAdd(StridedView operand) {
    float scale = operand.encoding().scale();
    return appendLinear(1 / scale, 0)
        .appendBinary(PostOp.Binary.ADD, operand)
        .appendLinear(scale, -scale * operand.encoding().zeroPoint());
  }

  Epilogue dropLastOp() {
    return new Epilogue(
        ops.subList(0, ops.size() - 1),
        operands.subList(0, operands.size() - keepLastOp().operands.size()));
  }

  Epilogue keepLastOp() {
    return new Epilogue(
        List.of(ops.getLast()),
        ops.getLast() instanceof PostOp.Binary ? List.of(operands.getLast()) : List.of());
  }

  /// Replaces each operand with the view that the primitive needs.
  Epilogue mapOperands(UnaryOperator<StridedView> mapper) {
    return new Epilogue(ops, operands.stream().map(mapper).toList());
  }

  private static <T> List<T> appendElement(List<T> list, T element) {
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }
}
