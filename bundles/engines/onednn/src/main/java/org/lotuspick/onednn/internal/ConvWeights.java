package org.lotuspick.onednn.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.DataType;
import org.lotuspick.dnnl.MemoryDescriptor;
import org.lotuspick.dnnl.Operation;

/// A convolution's weights and bias, prepared for inputs of one encoding.
///
/// @param weights out x in/groups x height x width; integers if the input is quantized
/// @param outputScales the dequantization scale of each output channel's accumulator
record ConvWeights(
    Operation.Convolution operation,
    int groupCount,
    HostTensor weights,
    HostTensor outputScales,
    HostTensor bias) {
  /// `parameters` holds the weights and the optional bias of `op`.
  static ConvWeights of(Op op, List<HostTensor> parameters) {
    HostTensor weights = parameters.getFirst();
    int groupCount = 1;
    Operation.Convolution operation;
    if (op instanceof Op.TransposedConv(int stride, int padding)) {
      operation = createOperation(stride, padding, true);
      weights =
          ReferenceInterpreter.evaluateOp(new Op.Permute(List.of(1, 0, 2, 3)), List.of(weights));
    } else {
      Op.Conv conv = (Op.Conv) op;
      operation = createOperation(conv.stride(), conv.padding(), false);
      groupCount = conv.groups();
    }
    List<Integer> biasShape = weights.shape().subList(0, 1);
    HostTensor bias = parameters.size() > 1 ? parameters.get(1) : HostTensor.createZeros(biasShape);
    HostTensor outputScales = ReferenceInterpreter.generateTensor(biasShape, _ -> 1);
    return new ConvWeights(operation, groupCount, weights, outputScales, bias);
  }

  /// Quantizes each output channel's weights to integers within ±`maxMagnitude`.
  ConvWeights quantize(TensorEncoding inputEncoding, int maxMagnitude) {
    float[] floatWeights = weights.values();
    HostTensor quantizedWeights = HostTensor.createZeros(weights.shape());
    HostTensor newScales = HostTensor.createZeros(bias.shape());
    HostTensor newBias = HostTensor.createZeros(bias.shape());
    int weightsPerChannel = floatWeights.length / bias.values().length;
    for (int channel = 0; channel < bias.values().length; channel++) {
      float maxAbsWeight = 1e-20f;
      for (int i = channel * weightsPerChannel; i < (channel + 1) * weightsPerChannel; i++) {
        maxAbsWeight = Math.max(maxAbsWeight, Math.abs(floatWeights[i]));
      }
      float weightSum = 0;
      for (int i = channel * weightsPerChannel; i < (channel + 1) * weightsPerChannel; i++) {
        quantizedWeights.values()[i] =
            (float) Math.rint(floatWeights[i] / maxAbsWeight * maxMagnitude);
        weightSum += quantizedWeights.values()[i];
      }
      float scale = inputEncoding.scale() * maxAbsWeight / maxMagnitude;
      newScales.values()[channel] = scale;
      // Without padding, the input's zero point adds a constant to each sum; fold it in.
      newBias.values()[channel] =
          bias.values()[channel] - (isPadded() ? 0 : scale * inputEncoding.zeroPoint() * weightSum);
    }
    return new ConvWeights(operation, groupCount, quantizedWeights, newScales, newBias);
  }

  /// Whether it is a stem that supports [#packPixelPairs]. bf16 instructions process two channels
  /// at a time, so three channels waste a quarter of their throughput.
  boolean prefersPixelPairs() {
    int padding = operation.padding().getLast();
    return weights.shape().get(1) == 3
        && groupCount == 1
        && operation.equals(createOperation(2, padding, false))
        && padding % 2 == 0
        && weights.shape().getLast() % 2 == 0;
  }

  /// The weights for an input in which two adjacent pixels form one, with twice the channels.
  ConvWeights packPixelPairs() {
    List<Integer> sizes = weights.shape();
    List<Integer> strides = StrideMath.computeStrides(sizes);
    HostTensor regroupedWeights =
        IndexingKernels.copyStrided(
            weights,
            List.of(sizes.get(0), 2, sizes.get(1), sizes.get(2), sizes.get(3) / 2),
            List.of(strides.get(0), 1, strides.get(1), strides.get(2), 2),
            0);
    HostTensor pairWeights = new HostTensor(toPixelPairShape(sizes), regroupedWeights.values());
    int padding = operation.padding().getLast();
    var pairOperation =
        new Operation.Convolution(List.of(2, 1), List.of(padding, padding / 2), false);
    return new ConvWeights(pairOperation, groupCount, pairWeights, outputScales, bias);
  }

  static List<Integer> toPixelPairShape(List<Integer> shape) {
    return List.of(shape.get(0), 2 * shape.get(1), shape.get(2), shape.get(3) / 2);
  }

  /// Whether the kernel covers padding at some output positions.
  boolean isPadded() {
    return operation.transposed() || !operation.padding().equals(List.of(0, 0));
  }

  boolean isPointwise() {
    return groupCount == 1
        && operation.equals(createOperation(1, 0, false))
        && weights.shape().subList(2, 4).equals(List.of(1, 1));
  }

  MemoryDescriptor.Strided toKernelDescriptor() {
    List<Integer> sizes = new ArrayList<>(weights.shape());
    if (groupCount > 1) {
      sizes.set(0, sizes.getFirst() / groupCount);
      sizes.addFirst(groupCount);
    }
    return new MemoryDescriptor.Strided(DataType.F32, sizes, StrideMath.computeStrides(sizes));
  }

  /// The weights as an input channels x output channels matrix.
  MemoryDescriptor.Strided toMatrixDescriptor() {
    List<Integer> sizes = weights.shape().subList(0, 2).reversed();
    return new MemoryDescriptor.Strided(DataType.F32, sizes, List.of(1, sizes.getFirst()));
  }

  private static Operation.Convolution createOperation(
      int stride, int padding, boolean transposed) {
    return new Operation.Convolution(
        List.of(stride, stride), List.of(padding, padding), transposed);
  }
}
