package org.lotuspick.dnnl;

/// An op that is applied to each output element while it is still in a register.
public sealed interface PostOp {
  /// `LINEAR` is αx + β, `CLIP` clamps x to α..β, `POWER` is αx^β, and `HARD_SWISH` is x · clip(αx
  /// + β, 0, 1). `SWISH` and `SOFTPLUS` scale x by α.
  record Unary(Unary.Fn fn, float alpha, float beta) implements PostOp {
    /// oneDNN's element-wise algorithms.
    public enum Fn {
      RELU(0x20),
      TANH(0x21),

      ABS(0x24),
      SQRT(0x25),
      LINEAR(0x26),
      SOFTPLUS(0x27),
      SIGMOID(0x29),
      EXP(0x2a),
      SWISH(0x2c),
      LOG(0x2d),
      CLIP(0x2e),
      POWER(0x30),
      HARD_SWISH(0x34);

      final int code;

      Fn(int code) {
        this.code = code;
      }
    }
  }

  /// An op with a second tensor, which is broadcast.
  enum Binary implements PostOp {
    ADD(0x1fff0),
    MULTIPLY(0x1fff1),
    MAX(0x1fff2),
    MIN(0x1fff3),
    DIVIDE(0x1fff4),
    SUBTRACT(0x1fff5),
    GREATER(0x1fff7),
    LESS(0x1fff9),
    EQUAL(0x1fffa);

    final int code;

    Binary(int code) {
      this.code = code;
    }
  }
}
