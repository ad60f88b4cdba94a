package org.lotuspick.onednn.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;

/// The sliding-window ops of the [ReferenceInterpreter].
final class SlidingWindowKernels {
  /// A pixel of the coarse map, a pixel of the fine map in its window, and the kernel element that
  /// connects them. All indices are row-major.
  private record Tap(int coarseIndex, int fineIndex, int kernelIndex) {}

  private SlidingWindowKernels() {}

  static HostTensor convolve(Op.Conv op, HostTensor x, HostTensor weights, List<Integer> shape) {
    float[] sums = HostTensor.createZeros(shape).values();
    List<Tap> taps = listTaps(shape, x.shape(), weights.shape().get(2), op.stride(), op.padding());
    int channelCount = weights.shape().get(1);
    for (int plane = 0; plane < countPlanes(shape); plane++) {
      int outputChannel = plane % shape.get(1);
      int group = outputChannel / (shape.get(1) / op.groups());
      int firstInputPlane = plane / shape.get(1) * x.shape().get(1) + group * channelCount;
      for (int channel = 0; channel < channelCount; channel++) {
        int output = plane * computeArea(shape);
        int input = (firstInputPlane + channel) * computeArea(x.shape());
        int kernelIndex = (outputChannel * channelCount + channel) * computeArea(weights.shape());
        for (Tap tap : taps) {
          sums[output + tap.coarseIndex] +=
              x.values()[input + tap.fineIndex] * weights.values()[kernelIndex + tap.kernelIndex];
        }
      }
    }
    return new HostTensor(shape, sums);
  }

  static HostTensor convolveTransposed(
      Op.TransposedConv op, HostTensor x, HostTensor weights, List<Integer> shape) {
    float[] sums = HostTensor.createZeros(shape).values();
    List<Tap> taps = listTaps(x.shape(), shape, weights.shape().get(2), op.stride(), op.padding());
    int channelCount = x.shape().get(1);
    for (int plane = 0; plane < countPlanes(shape); plane++) {
      for (int channel = 0; channel < channelCount; channel++) {
        int output = plane * computeArea(shape);
        int input = (plane / shape.get(1) * channelCount + channel) * computeArea(x.shape());
        int kernelIndex =
            (channel * shape.get(1) + plane % shape.get(1)) * computeArea(weights.shape());
        for (Tap tap : taps) {
          sums[output + tap.fineIndex] +=
              x.values()[input + tap.coarseIndex] * weights.values()[kernelIndex + tap.kernelIndex];
        }
      }
    }
    return new HostTensor(shape, sums);
  }

  static HostTensor computeMaxPool(Op.MaxPool op, HostTensor x, List<Integer> shape) {
    float[] maxima =
        ReferenceInterpreter.generateTensor(shape, _ -> Double.NEGATIVE_INFINITY).values();
    List<Tap> taps = listTaps(shape, x.shape(), op.kernel(), op.stride(), op.padding());
    for (int plane = 0; plane < countPlanes(shape); plane++) {
      int output = plane * computeArea(shape);
      int input = plane * computeArea(x.shape());
      for (Tap tap : taps) {
        maxima[output + tap.coarseIndex] =
            Math.max(maxima[output + tap.coarseIndex], x.values()[input + tap.fineIndex]);
      }
    }
    return new HostTensor(shape, maxima);
  }

  static HostTensor upsampleNearest(int factor, HostTensor x, List<Integer> shape) {
    int width = x.shape().get(3);
    List<Integer> repeatedShape =
        List.of(countPlanes(shape) * x.shape().get(2), factor, width, factor);
    return new HostTensor(
        shape, IndexingKernels.copyStrided(x, repeatedShape, List.of(width, 0, 1, 0), 0).values());
  }

  private static List<Tap> listTaps(
      List<Integer> coarseShape, List<Integer> fineShape, int kernelSize, int stride, int padding) {
    List<Tap> taps = new ArrayList<>();
    for (int pixelIndex = 0; pixelIndex < computeArea(coarseShape); pixelIndex++) {
      for (int tapIndex = 0; tapIndex < kernelSize * kernelSize; tapIndex++) {
        int y = pixelIndex / coarseShape.get(3) * stride - padding + tapIndex / kernelSize;
        int x = pixelIndex % coarseShape.get(3) * stride - padding + tapIndex % kernelSize;
        if (y >= 0 && y < fineShape.get(2) && x >= 0 && x < fineShape.get(3)) {
          taps.add(new Tap(pixelIndex, y * fineShape.get(3) + x, tapIndex));
        }
      }
    }
    return taps;
  }

  private static int countPlanes(List<Integer> shape) {
    return shape.get(0) * shape.get(1);
  }

  private static int computeArea(List<Integer> shape) {
    return shape.get(2) * shape.get(3);
  }
}
