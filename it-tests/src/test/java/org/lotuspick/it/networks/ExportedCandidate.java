package org.lotuspick.it.networks;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.model.InferenceIoNames;

/// A row of an ONNX file's outputs for one image, decoded as `docs/export.md` specifies.
record ExportedCandidate(Map<String, HostTensor> outputs, int rowIndex, int inputWidth) {
  Box decodeBox() {
    float[] xywh = readRow(InferenceIoNames.BOXES);
    return Box.around(xywh[0], xywh[1], xywh[2], xywh[3]);
  }

  double getScore(int classIndex) {
    return readRow(InferenceIoNames.SCORES)[classIndex];
  }

  double computeExpectedIou() {
    double[] probabilities = computeMaskProbabilities();
    double iou = 0;
    for (int iteration = 0; iteration < 20; iteration++) {
      double threshold = iou / (1 + iou);
      double[] foreground =
          DoubleStream.of(probabilities).filter(probability -> probability > threshold).toArray();
      double backgroundSum =
          DoubleStream.of(probabilities).filter(probability -> probability <= threshold).sum();
      iou = DoubleStream.of(foreground).sum() / (foreground.length + backgroundSum);
    }
    return iou;
  }

  private double[] computeMaskProbabilities() {
    HostTensor prototypes = outputs.get(InferenceIoNames.PROTOTYPES);
    int rowCount = prototypes.shape().get(2);
    int columnCount = prototypes.shape().get(3);
    float[] coefficients = readRow(InferenceIoNames.COEFFICIENTS);
    Box box = decodeBox();
    return findCellRange(box.y1(), box.y2(), rowCount)
        .flatMap(y -> findCellRange(box.x1(), box.x2(), columnCount).map(x -> y * columnCount + x))
        .mapToDouble(cellIndex ->
            IntStream.range(0, coefficients.length)
                .mapToDouble(k ->
                    coefficients[k] * prototypes.values()[k * rowCount * columnCount + cellIndex])
                .sum())
        .map(logit -> 1 / (1 + Math.exp(-logit)))
        .toArray();
  }

  /// The prototype cells from which the pixels between `start` and `end` are upsampled.
  private IntStream findCellRange(double start, double end, int cellCount) {
    int stride = inputWidth / outputs.get(InferenceIoNames.PROTOTYPES).shape().get(3);
    return IntStream.rangeClosed(
            (int) Math.floor((Math.round(start) + 0.5) / stride - 0.5),
            (int) Math.ceil((Math.round(end) - 0.5) / stride - 0.5))
        .filter(cellIndex -> cellIndex >= 0 && cellIndex < cellCount);
  }

  private float[] readRow(String outputName) {
    HostTensor tensor = outputs.get(outputName);
    int rowLength = tensor.shape().getLast();
    return Arrays.copyOfRange(tensor.values(), rowIndex * rowLength, (rowIndex + 1) * rowLength);
  }
}
