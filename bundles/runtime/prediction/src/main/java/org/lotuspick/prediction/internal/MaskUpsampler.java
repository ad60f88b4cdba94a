package org.lotuspick.prediction.internal;

import java.util.stream.IntStream;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Letterbox;

/// Upsamples mask probabilities bilinearly, directly to the source pixels with centers in a box.
final class MaskUpsampler {
  private final AxisMapping xAxis;
  private final AxisMapping yAxis;

  /// @param box in network input pixels
  /// @param stride network input pixels per cell of the prototype `grid`
  MaskUpsampler(Box box, Letterbox letterbox, int stride, GridRegion grid) {
    Box sourceBox = letterbox.toSource(box);
    xAxis =
        new AxisMapping(
            (int) Math.round(sourceBox.x1()),
            (int) Math.round(sourceBox.x2()),
            letterbox.getScaleX() / stride,
            (double) letterbox.getPaddingLeft() / stride,
            grid.x2());
    yAxis =
        new AxisMapping(
            (int) Math.round(sourceBox.y1()),
            (int) Math.round(sourceBox.y2()),
            letterbox.getScaleY() / stride,
            (double) letterbox.getPaddingTop() / stride,
            grid.y2());
  }

  /// The region of the prototype grid that is read.
  GridRegion getPrototypeRegion() {
    return new GridRegion(
        xAxis.getStartIndex(), yAxis.getStartIndex(), xAxis.getEndIndex(), yAxis.getEndIndex());
  }

  /// The mask of the source pixels whose probability is above the threshold.
  ///
  /// @param probabilities for the region that [#getPrototypeRegion] returns
  Mask upsampleMask(MaskProbabilities probabilities) {
    float[][] rows = probabilities.rows();
    double[] xPositions =
        IntStream.range(xAxis.start, xAxis.end).mapToDouble(xAxis::toRegionPosition).toArray();
    float[] row = new float[rows[0].length];
    // The pixels between the centers of grid cells i and i + 1 end before endColumns[i].
    int[] endColumns = new int[row.length];
    for (int x = 0; x < xPositions.length; x++) {
      endColumns[(int) xPositions[x]] = x + 1;
    }
    for (int gridIndex = 1; gridIndex < endColumns.length; gridIndex++) {
      endColumns[gridIndex] = Math.max(endColumns[gridIndex], endColumns[gridIndex - 1]);
    }
    Mask.Builder mask = new Mask.Builder();
    for (int y = yAxis.start; y < yAxis.end; y++) {
      double yPosition = yAxis.toRegionPosition(y);
      float[] upperRow = rows[(int) yPosition];
      float[] lowerRow = rows[(int) Math.ceil(yPosition)];
      float fraction = (float) (yPosition - (int) yPosition);
      for (int i = 0; i < row.length; i++) {
        row[i] = upperRow[i] + fraction * (lowerRow[i] - upperRow[i]);
      }
      addRuns(mask, y, row, probabilities.threshold(), xPositions, endColumns);
    }
    return mask.build();
  }

  /// Tests individual pixels only between grid cells on different sides of `threshold`.
  private void addRuns(
      Mask.Builder mask,
      int y,
      float[] row,
      float threshold,
      double[] xPositions,
      int[] endColumns) {
    boolean isInsideRun = false;
    int runStart = 0;
    for (int gridIndex = 0; gridIndex < row.length; gridIndex++) {
      if ((row[gridIndex] > threshold) == isInsideRun
          && (row[Math.min(gridIndex + 1, row.length - 1)] > threshold) == isInsideRun) {
        continue;
      }
      for (int x = gridIndex == 0 ? 0 : endColumns[gridIndex - 1]; x < endColumns[gridIndex]; x++) {
        if ((interpolateLinear(row, xPositions[x]) > threshold) != isInsideRun) {
          if (isInsideRun) {
            mask.addRun(y, xAxis.start + runStart, xAxis.start + x);
          }
          runStart = x;
          isInsideRun = !isInsideRun;
        }
      }
    }
    if (isInsideRun) {
      mask.addRun(y, xAxis.start + runStart, xAxis.end);
    }
  }

  private static double interpolateLinear(float[] row, double position) {
    int leftIndex = (int) position;
    return row[leftIndex]
        + (position - leftIndex) * (row[Math.min(leftIndex + 1, row.length - 1)] - row[leftIndex]);
  }

  /// Maps the source pixels from `start` up to `end` to an axis of `gridSize` grid cells.
  private record AxisMapping(int start, int end, double scale, double offset, int gridSize) {
    /// The grid coordinate of the center of `pixel`, with cell centers at integers.
    double toGridPosition(int pixel) {
      return Math.clamp((pixel + 0.5) * scale + offset - 0.5, 0, gridSize - 1);
    }

    double toRegionPosition(int pixel) {
      return toGridPosition(pixel) - getStartIndex();
    }

    int getStartIndex() {
      return (int) toGridPosition(start);
    }

    int getEndIndex() {
      return (int) Math.ceil(toGridPosition(Math.max(start, end - 1))) + 1;
    }
  }
}
