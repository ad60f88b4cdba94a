package org.lotuspick.onednn.internal;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.Operation;
import org.lotuspick.dnnl.PostOp;
import org.lotuspick.onednn.internal.LoweredValue.ConstantValue;

/// Lowers unary and binary ops. Each is fused into the epilogue of its input if possible, and
/// otherwise creates a binary primitive into which later ops can be fused.
record ElementwiseLowering(ExecutionPlanBuilder planBuilder, TensorEncoding floatEncoding) {
  /// Empty if oneDNN does not support `fn`.
  Optional<LoweredValue> lowerUnary(Op.Unary.Fn fn, LoweredValue x, TensorEncoding encoding) {
    Optional<PostOp.Unary> op =
        switch (fn) {
          case NEGATE -> createUnaryPostOp(PostOp.Unary.Fn.LINEAR, -1, 0);
          case DETACH -> createUnaryPostOp(PostOp.Unary.Fn.LINEAR, 1, 0);
          case ABS, SQRT, EXP, LOG, TANH, SIGMOID, RELU ->
              createUnaryPostOp(PostOp.Unary.Fn.valueOf(fn.name()), 0, 0);
          case SOFTPLUS -> createUnaryPostOp(PostOp.Unary.Fn.SOFTPLUS, 1, 0);
          case SILU -> createUnaryPostOp(PostOp.Unary.Fn.SWISH, 1, 0);
          case HARD_SWISH -> createUnaryPostOp(PostOp.Unary.Fn.HARD_SWISH, 1f / 6, 0.5f);
          case FLOOR, ATAN -> Optional.empty();
        };
    return op.map(postOp -> fuseUnary(postOp, x, encoding));
  }

  LoweredValue lowerScaling(LoweredValue x, float factor, TensorEncoding encoding) {
    return fuseUnary(new PostOp.Unary(PostOp.Unary.Fn.LINEAR, factor, 0), x, encoding);
  }

  /// Empty if oneDNN does not support `fn`.
  Optional<LoweredValue> lowerBinary(
      Op.Binary.Fn fn,
      LoweredValue a,
      LoweredValue b,
      List<Integer> shape,
      TensorEncoding encoding) {
    return lowerWithScalar(fn, a, b, shape, false, encoding)
        .or(() -> lowerWithScalar(fn, b, a, shape, true, encoding))
        .or(() ->
            findBinaryPostOp(fn).map(postOp -> lowerWithTensor(postOp, a, b, shape, encoding)));
  }

  /// Lowers a batch norm that was not folded into a convolution.
  ///
  /// @param parameters scale, shift, mean and variance
  LoweredValue lowerBatchNorm(
      Op.BatchNorm op, LoweredValue x, List<HostTensor> parameters, TensorEncoding encoding) {
    float[] scale = parameters.get(0).values();
    float[] channelBiases = parameters.get(1).values();
    float[] mean = parameters.get(2).values();
    float[] variance = parameters.get(3).values();
    List<Integer> shape = x.shape();
    List<Integer> sizes =
        StrideMath.replaceAt(Collections.nCopies(shape.size(), 1), 1, shape.get(1));
    HostTensor factor =
        ReferenceInterpreter.generateTensor(
            sizes, i -> scale[i] / Math.sqrt(variance[i] + op.epsilon()));
    HostTensor offset =
        ReferenceInterpreter.generateTensor(
            sizes, i -> channelBiases[i] - mean[i] * factor.values()[i]);
    LoweredValue product =
        lowerWithTensor(PostOp.Binary.MULTIPLY, x, new ConstantValue(factor), shape, encoding);
    return lowerWithTensor(PostOp.Binary.ADD, product, new ConstantValue(offset), shape, encoding);
  }

  /// Lowers an op on a tensor and a constant scalar, which is the left operand if `isScalarLeft`.
  private Optional<LoweredValue> lowerWithScalar(
      Op.Binary.Fn fn,
      LoweredValue x,
      LoweredValue scalarOperand,
      List<Integer> shape,
      boolean isScalarLeft,
      TensorEncoding encoding) {
    if (!(scalarOperand instanceof ConstantValue(var array)
        && array.values().length == 1
        && x.shape().equals(shape))) {
      return Optional.empty();
    }
    float scalar = array.toScalar();
    Optional<PostOp.Unary> op =
        switch (fn) {
          case ADD -> createUnaryPostOp(PostOp.Unary.Fn.LINEAR, 1, scalar);
          case SUBTRACT ->
              createUnaryPostOp(
                  PostOp.Unary.Fn.LINEAR, isScalarLeft ? -1 : 1, isScalarLeft ? scalar : -scalar);
          case MULTIPLY -> createUnaryPostOp(PostOp.Unary.Fn.LINEAR, scalar, 0);
          case MIN -> createUnaryPostOp(PostOp.Unary.Fn.CLIP, -Float.MAX_VALUE, scalar);
          case MAX -> createUnaryPostOp(PostOp.Unary.Fn.CLIP, scalar, Float.MAX_VALUE);
          case POWER ->
              isScalarLeft ? Optional.empty() : createUnaryPostOp(PostOp.Unary.Fn.POWER, 1, scalar);
          case DIVIDE, LESS, EQUAL -> Optional.empty();
        };
    return op.map(postOp -> fuseUnary(postOp, x, encoding));
  }

  private LoweredValue lowerWithTensor(
      PostOp.Binary fn,
      LoweredValue a,
      LoweredValue b,
      List<Integer> shape,
      TensorEncoding encoding) {
    Optional<PostOp.Binary> commutedOp = findCommutedOp(fn);
    if (canFuseBinary(a, b, shape)) {
      return fuseBinary((DeferredPrimitive) a, fn, b, encoding);
    }
    if (commutedOp.isPresent() && canFuseBinary(b, a, shape)) {
      return fuseBinary((DeferredPrimitive) b, commutedOp.get(), a, encoding);
    }
    boolean swapsOperands = commutedOp.isPresent() && !a.shape().equals(shape);
    LoweredValue left = swapsOperands ? b : a;
    List<Integer> order =
        left.shape().equals(shape) ? left.order() : StrideMath.createRowMajorOrder(shape.size());
    StridedView firstOperand = prepareOperand(left, shape, order);
    StridedView secondOperand = prepareOperand(swapsOperands ? a : b, shape, order);
    PostOp.Binary op = swapsOperands ? commutedOp.get() : fn;
    return createBinaryPrimitive(op, firstOperand, secondOperand, shape, order, encoding);
  }

  private static boolean canFuseBinary(LoweredValue x, LoweredValue operand, List<Integer> shape) {
    return x instanceof DeferredPrimitive deferred
        && deferred.isFusable()
        && x.shape().equals(shape)
        && (operand.shape().equals(shape)
            || (operand instanceof ConstantValue constant
                && deferred.fusion() == DeferredPrimitive.FusionSupport.BROADCAST
                && broadcastsOuterAxesOnly(expandChannelAxes(constant, shape), deferred)));
  }

  /// Whether an operand of `sizes` is broadcast only along the outermost axes. In an epilogue,
  /// oneDNN reads any other operand at wrong offsets.
  private static boolean broadcastsOuterAxesOnly(List<Integer> sizes, DeferredPrimitive x) {
    return x.order().stream()
        .dropWhile(axis -> sizes.get(axis) == 1)
        .allMatch(axis -> sizes.get(axis).equals(x.shape().get(axis)));
  }

  /// Channels may span several axes, and oneDNN is fast only if these can be coalesced.
  private static List<Integer> expandChannelAxes(ConstantValue x, List<Integer> shape) {
    List<Integer> sizes = StrideMath.padShape(x.shape(), shape.size());
    for (int axis = 1; axis < shape.size() - 2 && x.hostTensor().values().length > 1; axis++) {
      sizes.set(axis, shape.get(axis));
    }
    return sizes;
  }

  private DeferredPrimitive fuseBinary(
      DeferredPrimitive x, PostOp.Binary fn, LoweredValue rightOperand, TensorEncoding encoding) {
    if (fn == PostOp.Binary.ADD && rightOperand.encoding().isQuantized()) {
      StridedView quantizedOperand =
          planBuilder.toDense(rightOperand, x.order(), rightOperand.encoding());
      return x.withEpilogue(epilogue -> epilogue.appendDequantizedAdd(quantizedOperand), encoding);
    }
    StridedView operand = prepareOperand(rightOperand, x.shape(), x.order());
    return x.withEpilogue(epilogue -> epilogue.appendBinary(fn, operand), encoding);
  }

  private DeferredPrimitive fuseUnary(PostOp.Unary op, LoweredValue x, TensorEncoding encoding) {
    DeferredPrimitive primitive =
        x instanceof DeferredPrimitive deferred && deferred.isFusable()
            ? deferred
            : dequantizeValue(x, encoding);
    return primitive.withEpilogue(epilogue -> epilogue.appendUnary(op), encoding);
  }

  /// Computes the real values of `x` with a binary primitive, since a unary primitive supports
  /// neither an epilogue nor a type conversion.
  DeferredPrimitive dequantizeValue(LoweredValue x, TensorEncoding encoding) {
    TensorEncoding storedEncoding = x.encoding();
    List<Integer> order = x.order();
    StridedView zeroPoint =
        prepareOperand(ConstantValue.ofScalar(storedEncoding.zeroPoint()), x.shape(), order);
    StridedView source = planBuilder.toDense(x, order, storedEncoding);
    return createBinaryPrimitive(
            PostOp.Binary.SUBTRACT, source, zeroPoint, x.shape(), order, encoding)
        .withEpilogue(epilogue -> epilogue.appendLinear(storedEncoding.scale(), 0), encoding);
  }

  private DeferredPrimitive createBinaryPrimitive(
      PostOp.Binary fn,
      StridedView a,
      StridedView b,
      List<Integer> shape,
      List<Integer> order,
      TensorEncoding encoding) {
    DeferredPrimitive.StepEmitter emitter =
        (target, epilogue) -> {
          // The kernel is fast only if its output type is u8 or that of its left operand.
          boolean isTargetQuantized = target.encoding().isQuantized();
          boolean needsDowncast = !isTargetQuantized && a.encoding().equals(TensorEncoding.F32);
          StridedView left =
              isTargetQuantized || needsDowncast
                  ? a
                  : planBuilder.toDense(a.withoutQuantization(), order, target.encoding());
          planBuilder.writeViaDenseTarget(
              target,
              order,
              needsDowncast ? TensorEncoding.F32 : target.encoding(),
              denseView -> {
                List<StridedView> operands =
                    Stream.concat(Stream.of(left, b), epilogue.operands().stream()).toList();
                AxisCoalescer coalescer = AxisCoalescer.of(denseView.shape(), order, operands);
                planBuilder.addBinaryPrimitive(
                    new Operation.Binary(fn),
                    coalescer.coalesceAxes(left),
                    coalescer.coalesceAxes(b),
                    coalescer.coalesceAxes(denseView),
                    epilogue.mapOperands(coalescer::coalesceAxes));
              });
        };
    return DeferredPrimitive.of(
        shape, order, encoding, DeferredPrimitive.FusionSupport.BROADCAST, emitter);
  }

  /// Converts `x` to floating point, with the rank and axis order of the result.
  private StridedView prepareOperand(LoweredValue x, List<Integer> shape, List<Integer> order) {
    if (x instanceof ConstantValue constant) {
      HostTensor hostTensor = constant.hostTensor();
      List<Integer> sizes = expandChannelAxes(constant, shape);
      List<Integer> strides = StrideMath.computeBroadcastStrides(hostTensor.shape(), shape.size());
      HostTensor reorderedArray =
          IndexingKernels.copyStrided(
              hostTensor,
              StrideMath.selectAxes(sizes, order),
              StrideMath.selectAxes(strides, order),
              0);
      return planBuilder.addConstant(reorderedArray).withDenseLayout(sizes, order);
    }
    List<Integer> sizes = StrideMath.padShape(x.shape(), shape.size());
    LoweredValue rankAlignedValue =
        sizes.equals(x.shape()) ? x : planBuilder.materializeValue(x).reshape(sizes).orElseThrow();
    return planBuilder.toDense(
        rankAlignedValue, order, x.encoding().isQuantized() ? floatEncoding : x.encoding());
  }

  private static Optional<PostOp.Binary> findBinaryPostOp(Op.Binary.Fn fn) {
    return switch (fn) {
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, MIN, MAX, LESS, EQUAL ->
          Optional.of(PostOp.Binary.valueOf(fn.name()));
      case POWER -> Optional.empty();
    };
  }

  /// The op that gives the same result as `fn` when the operands are swapped.
  private static Optional<PostOp.Binary> findCommutedOp(PostOp.Binary fn) {
    return switch (fn) {
      case ADD, MULTIPLY, MIN, MAX, EQUAL -> Optional.of(fn);
      case LESS -> Optional.of(PostOp.Binary.GREATER);
      case GREATER -> Optional.of(PostOp.Binary.LESS);
      case SUBTRACT, DIVIDE -> Optional.empty();
    };
  }

  private static Optional<PostOp.Unary> createUnaryPostOp(
      PostOp.Unary.Fn fn, float alpha, float beta) {
    return Optional.of(new PostOp.Unary(fn, alpha, beta));
  }
}
