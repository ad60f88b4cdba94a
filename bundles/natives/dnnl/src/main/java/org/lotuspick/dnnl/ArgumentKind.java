package org.lotuspick.dnnl;

/// Identifies a tensor argument of a primitive by its `DNNL_ARG_*` code.
public record ArgumentKind(int code) {
  public static final ArgumentKind SOURCE = new ArgumentKind(1);

  /// The right operand of a binary primitive.
  public static final ArgumentKind SECOND_SOURCE = new ArgumentKind(2);

  public static final ArgumentKind DESTINATION = new ArgumentKind(0x11);
  public static final ArgumentKind WEIGHTS = new ArgumentKind(0x21);
  public static final ArgumentKind BIAS = new ArgumentKind(0x29);

  /// Temporary memory, of the size that [Primitive#queryMemoryDescriptor] returns.
  public static final ArgumentKind SCRATCHPAD = new ArgumentKind(0x50);

  /// For each output channel, the f32 scale of its integer accumulator.
  public static final ArgumentKind WEIGHT_SCALES = new ArgumentKind(0x1000 | WEIGHTS.code);

  /// The s32 zero point of a quantized source.
  public static final ArgumentKind SOURCE_ZERO_POINT = new ArgumentKind(0x2000 | SOURCE.code);

  private static final int POST_OP_BASE = 0x8000;

  /// The right operand of the binary [PostOp] at `postOpIndex`.
  public static ArgumentKind ofPostOp(int postOpIndex) {
    return new ArgumentKind(POST_OP_BASE * (postOpIndex + 1) | SECOND_SOURCE.code);
  }
}
