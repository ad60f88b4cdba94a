package org.lotuspick.onednn.internal;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/// A result whose step is not emitted yet. Until it is, subsequent ops can be fused into its
/// primitive, and a concat can have it written directly into the concat's buffer.
///
/// @param order the axis order in which it is written without a copy
record DeferredPrimitive(
    List<Integer> shape,
    List<Integer> order,
    TensorEncoding encoding,
    FusionSupport fusion,
    Epilogue epilogue,
    StepEmitter emitter)
    implements LoweredValue {
  /// The ops that can be fused into the epilogue.
  enum FusionSupport {
    NONE,
    /// Unary ops, and binary ops with a tensor of the same shape. With other operands oneDNN falls
    /// back to a reference convolution that is hundreds of times slower.
    SAME_SHAPE,
    /// Also binary ops with a broadcast constant, such as a per-channel vector.
    BROADCAST
  }

  /// Adds the steps that write the result.
  @FunctionalInterface
  interface StepEmitter {
    /// `target` may have any strides and encoding.
    void emitSteps(StridedView target, Epilogue epilogue);
  }

  /// A result with an empty epilogue.
  static DeferredPrimitive of(
      List<Integer> shape,
      List<Integer> order,
      TensorEncoding encoding,
      FusionSupport fusion,
      StepEmitter emitter) {
    return new DeferredPrimitive(shape, order, encoding, fusion, Epilogue.EMPTY, emitter);
  }

  /// A deferred result that consists only of copies, and supports no fusion.
  static DeferredPrimitive ofCopies(
      List<Integer> shape,
      List<Integer> order,
      TensorEncoding encoding,
      Consumer<StridedView> emitter) {
    return of(shape, order, encoding, FusionSupport.NONE, (target, _) -> emitter.accept(target));
  }

  boolean isFusable() {
    return fusion != FusionSupport.NONE && !encoding.isQuantized() && !epilogue.isFull();
  }

  DeferredPrimitive withEpilogue(
      UnaryOperator<Epilogue> epilogueUpdate, TensorEncoding outputEncoding) {
    return new DeferredPrimitive(
        shape, order, outputEncoding, fusion, epilogueUpdate.apply(epilogue), emitter);
  }

  void writeTo(StridedView target) {
    TensorEncoding output = target.encoding();
    boolean quantizes = output.isQuantized() && fusion != FusionSupport.NONE;
    emitter.emitSteps(
        target,
        quantizes ? epilogue.appendLinear(1 / output.scale(), output.zeroPoint()) : epilogue);
  }
}
