package org.lotuspick.onnxruntime.internal;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.api.graph.ShapeInference.DYNAMIC;

import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;

/// The supported arrangements of a file's outputs. A segmentation model's last output is batch x
/// prototypes x rows x columns.
enum OutputLayout {
  /// Boxes, scores and coefficients as separate outputs, each batch x candidates x values.
  LOTUS,
  /// Batch x (4 + classes + prototypes) x candidates, with boxes as center and size.
  ULTRALYTICS,
  /// Batch x detections x (x1, y1, x2, y2, score, class index, coefficients).
  END_TO_END;

  private static final int SCORE_COLUMN = 4;
  private static final int CLASS_COLUMN = 5;
  private static final int COEFFICIENT_COLUMN = 6;

  /// Creates the error for a `file` that matches no layout.
  static BadInputException createError(Path file, List<List<Integer>> outputShapes, String reason) {
    return new BadInputException(
        "%s: unsupported layout with the output shapes %s: %s. Supported are the detection and segmentation exports of Ultralytics and LotusPick"
            .formatted(
                file,
                outputShapes.stream()
                    .map(OutputLayout::formatShape)
                    .collect(Collectors.joining(" and ")),
                reason));
  }

  static String formatShape(List<Integer> shape) {
    return shape.stream()
        .map(size -> size == DYNAMIC ? "?" : size.toString())
        .collect(Collectors.joining(" x ", "[", "]"));
  }

  /// Throws unless `shapes` are outputs of this layout. A dynamic dimension matches any size.
  void validateShapes(Path file, List<List<Integer>> shapes, int classCount, boolean hasMasks) {
    boolean hasPrototypes = hasMasks && !shapes.isEmpty() && shapes.getLast().size() == 4;
    int prototypeCount = hasPrototypes ? shapes.getLast().get(1) : 0;
    IntUnaryOperator addCoefficients =
        size -> prototypeCount == DYNAMIC ? DYNAMIC : size + prototypeCount;
    int rowCount =
        !shapes.isEmpty() && shapes.getFirst().size() == 3 ? shapes.getFirst().get(1) : DYNAMIC;
    List<List<Integer>> expectedShapes =
        new ArrayList<>(
            switch (this) {
              case LOTUS ->
                  Stream.of(4, classCount, prototypeCount)
                      .limit(hasMasks ? 3 : 2)
                      .map(size -> List.of(DYNAMIC, rowCount, size))
                      .toList();
              case ULTRALYTICS ->
                  List.of(List.of(DYNAMIC, addCoefficients.applyAsInt(4 + classCount), DYNAMIC));
              case END_TO_END ->
                  List.of(
                      List.of(DYNAMIC, DYNAMIC, addCoefficients.applyAsInt(COEFFICIENT_COLUMN)));
            });
    if (hasMasks) {
      expectedShapes.add(Collections.nCopies(4, DYNAMIC));
    }
    if (shapes.size() != expectedShapes.size()
        || !IntStream.range(0, shapes.size())
            .allMatch(i -> matchesShape(shapes.get(i), expectedShapes.get(i)))) {
      throw createError(
          file,
          shapes,
          "its metadata, with %d classes, implies %s"
              .formatted(
                  classCount,
                  expectedShapes.stream()
                      .map(OutputLayout::formatShape)
                      .collect(Collectors.joining(" and "))));
    }
  }

  /// Converts the first image's validated `outputs` to the boxes, scores and coefficients of
  /// [InferenceIoNames]. Of the other layouts' candidates, only those above `threshold` are kept.
  List<HostTensor> extractCandidates(
      Path file, List<HostTensor> outputs, int classCount, float threshold) {
    return switch (this) {
      case LOTUS -> outputs.stream().limit(3).map(OutputLayout::selectFirstImage).toList();
      case ULTRALYTICS -> extractColumns(outputs.getFirst(), classCount, threshold);
      case END_TO_END -> extractDetections(file, outputs.getFirst(), classCount, threshold);
    };
  }

  private static boolean matchesShape(List<Integer> shape, List<Integer> expectedShape) {
    return shape.size() == expectedShape.size()
        && IntStream.range(0, shape.size())
            .allMatch(axis ->
                shape.get(axis) == DYNAMIC
                    || expectedShape.get(axis) == DYNAMIC
                    || shape.get(axis).equals(expectedShape.get(axis)));
  }

  private static HostTensor selectFirstImage(HostTensor batch) {
    return new HostTensor(
        batch.shape().subList(1, 3),
        Arrays.copyOf(batch.values(), batch.shape().get(1) * batch.shape().get(2)));
  }

  private static List<HostTensor> extractColumns(
      HostTensor output, int classCount, float threshold) {
    int candidateCount = output.shape().get(2);
    float[] values = output.values();
    BitSet isSelected = new BitSet();
    for (int i = 4 * candidateCount; i < (4 + classCount) * candidateCount; i++) {
      if (values[i] >= threshold) {
        isSelected.set(i % candidateCount);
      }
    }
    int[] offsets = isSelected.stream().toArray();
    return List.of(
        gatherRows(values, offsets, candidateCount, 0, 4),
        gatherRows(values, offsets, candidateCount, 4, 4 + classCount),
        gatherRows(values, offsets, candidateCount, 4 + classCount, output.shape().get(1)));
  }

  private static List<HostTensor> extractDetections(
      Path file, HostTensor output, int classCount, float threshold) {
    int rowLength = output.shape().get(2);
    float[] values = output.values();
    int[] offsets =
        IntStream.range(0, output.shape().get(1))
            .map(row -> row * rowLength)
            .filter(offset -> values[offset + SCORE_COLUMN] >= threshold)
            .toArray();
    HostTensor boxes = gatherRows(values, offsets, 1, 0, 4);
    HostTensor scores = HostTensor.createZeros(List.of(offsets.length, classCount));
    // A cell has one row for each of its classes. The first gets all of its scores, as in a model.
    Map<FloatBuffer, Integer> firstRowsByBox = new HashMap<>();
    for (int row = 0; row < offsets.length; row++) {
      int offset = offsets[row];
      float classIndex = values[offset + CLASS_COLUMN];
      if (!(classIndex >= 0 && classIndex < classCount && classIndex % 1 == 0)) {
        throw createError(
            file,
            List.of(output.shape()),
            "%s is not the index of one of its %d classes".formatted(classIndex, classCount));
      }
      firstRowsByBox.putIfAbsent(FloatBuffer.wrap(values, offset, 4), row);
      int firstRow = requireNonNull(firstRowsByBox.get(FloatBuffer.wrap(values, offset, 4)));
      scores.values()[firstRow * classCount + (int) classIndex] = values[offset + SCORE_COLUMN];
      for (int axis = 0; axis < 2; axis++) {
        boxes.values()[4 * row + axis] = (values[offset + axis] + values[offset + axis + 2]) / 2;
        boxes.values()[4 * row + axis + 2] = values[offset + axis + 2] - values[offset + axis];
      }
    }
    return List.of(boxes, scores, gatherRows(values, offsets, 1, COEFFICIENT_COLUMN, rowLength));
  }

  /// Returns one row per offset, with `values[offset + column * stride]` for each column from
  /// `startColumn`, inclusive, to `endColumn`, exclusive.
  private static HostTensor gatherRows(
      float[] values, int[] offsets, int stride, int startColumn, int endColumn) {
    HostTensor rows = HostTensor.createZeros(List.of(offsets.length, endColumn - startColumn));
    int index = 0;
    for (int offset : offsets) {
      for (int column = startColumn; column < endColumn; column++) {
        rows.values()[index++] = values[offset + column * stride];
      }
    }
    return rows;
  }
}
