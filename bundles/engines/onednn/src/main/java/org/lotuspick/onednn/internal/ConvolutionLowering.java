package org.lotuspick.onednn.internal;

import static org.lotuspick.onednn.internal.StrideMath.CHANNELS_LAST;
import static org.lotuspick.onednn.internal.StrideMath.countElements;
import static org.lotuspick.onednn.internal.StrideMath.createRowMajorOrder;
import static org.lotuspick.onednn.internal.StrideMath.padShape;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.ArgumentKind;
import org.lotuspick.dnnl.DataType;
import org.lotuspick.dnnl.MemoryDescriptor;
import org.lotuspick.dnnl.Operation;
import org.lotuspick.dnnl.Primitive;
import org.lotuspick.onednn.internal.DeferredPrimitive.FusionSupport;

/// Lowers convolutions and matrix multiplications. All feature maps are channels-last.
record ConvolutionLowering(
    ExecutionContext context, ExecutionPlanBuilder planBuilder, PackedWeightCache weightCache) {
  private static final Operation MAT_MUL = new Operation.MatMul();

  /// Lowers a regular or transposed convolution.
  ///
  /// @param parameters the weights and the optional bias
  DeferredPrimitive lowerConvolution(
      int nodeIndex,
      Op op,
      LoweredValue x,
      List<HostTensor> parameters,
      List<Integer> shape,
      TensorEncoding encoding) {
    TensorEncoding computeEncoding =
        x.encoding().isQuantized() ? x.encoding() : context.floatEncoding();
    StridedView source =
        x instanceof StridedView view && view.encoding().equals(computeEncoding)
            ? view
            : planBuilder.toDense(x, CHANNELS_LAST, computeEncoding);
    ConvWeights pixelWeights = weightCache.getWeights(nodeIndex, op, parameters, computeEncoding);
    boolean packsPairs =
        pixelWeights.prefersPixelPairs()
            && !computeEncoding.isQuantized()
            && x.shape().get(3) % 2 == 0;
    ConvWeights weights = packsPairs ? weightCache.getPixelPairWeights(pixelWeights) : pixelWeights;
    StridedView image = packsPairs ? packPixelPairs(source) : source;
    DeferredPrimitive.StepEmitter emitter =
        (target, epilogue) -> addConvolution(weights, image, target, epilogue);
    return DeferredPrimitive.of(shape, CHANNELS_LAST, encoding, FusionSupport.SAME_SHAPE, emitter);
  }

  DeferredPrimitive lowerMatMul(
      LoweredValue a, LoweredValue b, List<Integer> shape, TensorEncoding encoding) {
    boolean isFp32 =
        a.encoding().equals(TensorEncoding.F32) && b.encoding().equals(TensorEncoding.F32);
    TensorEncoding computeEncoding = isFp32 ? TensorEncoding.F32 : context.floatEncoding();
    StridedView left = toDenseMatrices(a, shape.size(), computeEncoding);
    StridedView right = toDenseMatrices(b, shape.size(), computeEncoding);
    List<Integer> order = createRowMajorOrder(shape.size());
    DeferredPrimitive.StepEmitter emitter =
        (target, epilogue) ->
            planBuilder.writeViaDenseTarget(
                target,
                order,
                target.encoding(),
                denseView ->
                    planBuilder.addBinaryPrimitive(MAT_MUL, left, right, denseView, epilogue));
    return DeferredPrimitive.of(shape, order, encoding, FusionSupport.SAME_SHAPE, emitter);
  }

  /// oneDNN's convolution needs dense tensors, but its matmul accepts strided rows. So a 1x1
  /// convolution that reads a slice or writes into a concat runs as a matmul.
  private void addConvolution(
      ConvWeights weights, StridedView source, StridedView target, Epilogue epilogue) {
    boolean isStrided = !source.isDense(CHANNELS_LAST) || !target.isDense(CHANNELS_LAST);
    boolean hasFastKernel = !source.encoding().isQuantized() || context.library().hasVnni();
    Optional<StridedView> sourceMatrix = toPixelMatrix(source);
    Optional<StridedView> targetMatrix = toPixelMatrix(target);
    if (weights.isPointwise()
        && isStrided
        && hasFastKernel
        && epilogue.operands().isEmpty()
        && sourceMatrix.isPresent()
        && targetMatrix.isPresent()) {
      addPrimitive(MAT_MUL, weights, sourceMatrix.get(), targetMatrix.get(), epilogue);
    } else {
      StridedView image = planBuilder.toDense(source, CHANNELS_LAST, source.encoding());
      planBuilder.writeViaDenseTarget(
          target,
          CHANNELS_LAST,
          target.encoding(),
          denseTarget -> addPrimitive(weights.operation(), weights, image, denseTarget, epilogue));
    }
  }

  private void addPrimitive(
      Operation operation,
      ConvWeights weights,
      StridedView source,
      StridedView target,
      Epilogue epilogue) {
    boolean isMatMul = operation instanceof Operation.MatMul;
    Map<ArgumentKind, StridedView> arguments =
        new HashMap<>(Map.of(ArgumentKind.SOURCE, source, ArgumentKind.DESTINATION, target));
    StridedView bias = planBuilder.addConstant(weights.bias());
    arguments.put(
        ArgumentKind.BIAS, isMatMul ? bias.reshape(padShape(bias.shape(), 2)).orElseThrow() : bias);
    if (source.encoding().isQuantized()) {
      arguments.put(ArgumentKind.WEIGHT_SCALES, planBuilder.addConstant(weights.outputScales()));
      if (weights.isPadded() && source.encoding().zeroPoint() != 0) {
        arguments.put(
            ArgumentKind.SOURCE_ZERO_POINT,
            planBuilder.addInt32Constant(source.encoding().zeroPoint()));
      }
    }
    MemoryDescriptor.Strided weightLayout =
        isMatMul ? weights.toMatrixDescriptor() : weights.toKernelDescriptor();
    DataType type = source.encoding().isQuantized() ? DataType.S8 : source.encoding().type();
    MemoryDescriptor anyLayout = new MemoryDescriptor.Any(type, weightLayout.sizes());
    Primitive primitive =
        planBuilder.addPrimitive(
            operation, arguments, Map.of(ArgumentKind.WEIGHTS, anyLayout), epilogue);
    MemoryDescriptor.Opaque packedLayout = primitive.queryMemoryDescriptor(ArgumentKind.WEIGHTS);
    MemorySegment packedWeights = weightCache.getPackedWeights(weights, weightLayout, packedLayout);
    primitive.bindArgument(ArgumentKind.WEIGHTS, packedWeights.address());
  }

  /// Views each two horizontally adjacent pixels as one pixel with twice the channels.
  private StridedView packPixelPairs(StridedView image) {
    return planBuilder
        .toDense(image, CHANNELS_LAST, image.encoding())
        .withDenseLayout(ConvWeights.toPixelPairShape(image.shape()), CHANNELS_LAST);
  }

  /// Views `image` as a pixels x channels matrix; empty if its strides do not allow that.
  private static Optional<StridedView> toPixelMatrix(StridedView image) {
    int channelCount = image.shape().get(1);
    return image
        .permute(CHANNELS_LAST)
        .reshape(List.of(countElements(image.shape()) / channelCount, channelCount))
        .filter(matrix -> matrix.strides().get(1) == 1 && matrix.strides().get(0) >= channelCount);
  }

  /// Converts `x` to a batch of dense matrices, which may stay transposed.
  private StridedView toDenseMatrices(LoweredValue x, int rank, TensorEncoding encoding) {
    StridedView view =
        planBuilder.materializeValue(x).reshape(padShape(x.shape(), rank)).orElseThrow();
    List<Integer> order = new ArrayList<>(createRowMajorOrder(rank));
    if (view.strides().get(rank - 2) < view.strides().get(rank - 1)) {
      Collections.swap(order, rank - 2, rank - 1);
    }
    return planBuilder.toDense(view, order, encoding);
  }
}
