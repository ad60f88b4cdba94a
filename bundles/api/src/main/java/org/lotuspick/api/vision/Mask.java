package org.lotuspick.api.vision;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A binary mask, run-length encoded by row so that its size depends on the object, not the image.
public final class Mask {
  /// A (row, start column, exclusive end column) triple for each run, in row-major order.
  private final int[] runs;

  private Mask(int[] runs) {
    this.runs = runs;
  }

  /// Receives the pixels of row `y` from `x1`, inclusive, to `x2`, exclusive.
  @FunctionalInterface
  public interface RunVisitor {
    /// Called once for each run, which is never empty.
    void visitRun(int y, int x1, int x2);
  }

  /// Tests whether a pixel belongs to a mask.
  @FunctionalInterface
  public interface PixelPredicate {
    /// Tests the pixel at column `x` and row `y`.
    boolean test(int x, int y);
  }

  /// The pixels with `x1 <= x < x2` and `y1 <= y < y2` that satisfy `predicate`.
  public static Mask fromPredicate(int x1, int y1, int x2, int y2, PixelPredicate predicate) {
    Builder builder = new Builder();
    for (int y = y1; y < y2; y++) {
      for (int x = x1; x < x2; x++) {
        int runStart = x;
        while (x < x2 && predicate.test(x, y)) {
          x++;
        }
        builder.addRun(y, runStart, x);
      }
    }
    return builder.build();
  }

  /// The union of `masks`.
  public static Mask computeUnion(List<Mask> masks) {
    if (masks.size() <= 1) {
      return masks.isEmpty() ? new Mask(new int[0]) : masks.getFirst();
    }
    int[] leftRuns = computeUnion(masks.subList(0, masks.size() / 2)).runs;
    int[] rightRuns = computeUnion(masks.subList(masks.size() / 2, masks.size())).runs;
    Builder builder = new Builder();
    for (int i = 0, j = 0; i < leftRuns.length || j < rightRuns.length; ) {
      if (j == rightRuns.length
          || (i < leftRuns.length && Arrays.compare(leftRuns, i, i + 2, rightRuns, j, j + 2) < 0)) {
        builder.addRun(leftRuns[i], leftRuns[i + 1], leftRuns[i + 2]);
        i += 3;
      } else {
        builder.addRun(rightRuns[j], rightRuns[j + 1], rightRuns[j + 2]);
        j += 3;
      }
    }
    return builder.build();
  }

  /// Visits the runs in row-major order.
  public void forEachRun(RunVisitor visitor) {
    for (int i = 0; i < runs.length; i += 3) {
      visitor.visitRun(runs[i], runs[i + 1], runs[i + 2]);
    }
  }

  /// Whether the mask has no pixels.
  public boolean isEmpty() {
    return runs.length == 0;
  }

  /// The number of pixels.
  public long computeArea() {
    long area = 0;
    for (int i = 0; i < runs.length; i += 3) {
      area += runs[i + 2] - runs[i + 1];
    }
    return area;
  }

  /// The bounding box of the pixels; an empty box for an empty mask.
  public Box computeBounds() {
    if (isEmpty()) {
      return new Box(0, 0, 0, 0);
    }
    int left = Integer.MAX_VALUE;
    int right = Integer.MIN_VALUE;
    for (int i = 0; i < runs.length; i += 3) {
      left = Math.min(left, runs[i + 1]);
      right = Math.max(right, runs[i + 2]);
    }
    return new Box(left, runs[0], right, runs[runs.length - 3] + 1);
  }

  /// The mean of the pixel centers. The mask must not be empty.
  public Point centroid() {
    if (isEmpty()) {
      throw new IllegalStateException("an empty mask has no centroid");
    }
    double sumX = 0;
    double sumY = 0;
    for (int i = 0; i < runs.length; i += 3) {
      double runLength = runs[i + 2] - runs[i + 1];
      sumX += runLength * (runs[i + 1] + runs[i + 2]) / 2;
      sumY += runLength * (runs[i] + 0.5);
    }
    double area = (double) computeArea();
    return new Point(sumX / area, sumY / area);
  }

  /// Whether the pixel at column `x` and row `y` is set, by binary search.
  public boolean contains(int x, int y) {
    int lowIndex = 0;
    int highIndex = runs.length / 3;
    while (lowIndex < highIndex) {
      int middleIndex = (lowIndex + highIndex) >>> 1;
      int i = 3 * middleIndex;
      if (runs[i] < y || (runs[i] == y && runs[i + 2] <= x)) {
        lowIndex = middleIndex + 1;
      } else if (runs[i] > y || runs[i + 1] > x) {
        highIndex = middleIndex;
      } else {
        return true;
      }
    }
    return false;
  }

  /// The number of pixels in both masks.
  public long computeIntersectionArea(Mask other) {
    int[] leftRuns = runs;
    int[] rightRuns = other.runs;
    long intersectionArea = 0;
    for (int i = 0, j = 0; i < leftRuns.length && j < rightRuns.length; ) {
      if (leftRuns[i] == rightRuns[j]) {
        int endColumn = Math.min(leftRuns[i + 2], rightRuns[j + 2]);
        intersectionArea += Math.max(0, endColumn - Math.max(leftRuns[i + 1], rightRuns[j + 1]));
      }
      if (leftRuns[i] < rightRuns[j]
          || (leftRuns[i] == rightRuns[j] && leftRuns[i + 2] < rightRuns[j + 2])) {
        i += 3;
      } else {
        j += 3;
      }
    }
    return intersectionArea;
  }

  /// The set difference: the pixels that are not in `other`.
  public Mask minus(Mask other) {
    int[] otherRuns = other.runs;
    Builder builder = new Builder();
    for (int i = 0, otherStartIndex = 0; i < runs.length; i += 3) {
      int y = runs[i];
      int x = runs[i + 1];
      while (otherStartIndex < otherRuns.length
          && (otherRuns[otherStartIndex] < y
              || (otherRuns[otherStartIndex] == y && otherRuns[otherStartIndex + 2] <= x))) {
        otherStartIndex += 3;
      }
      for (int j = otherStartIndex;
          j < otherRuns.length && otherRuns[j] == y && otherRuns[j + 1] < runs[i + 2];
          j += 3) {
        builder.addRun(y, x, otherRuns[j + 1]);
        x = otherRuns[j + 2];
      }
      builder.addRun(y, x, runs[i + 2]);
    }
    return builder.build();
  }

  /// Translates the mask by (`dx`, `dy`).
  public Mask translate(int dx, int dy) {
    Builder builder = new Builder();
    forEachRun((y, x1, x2) -> builder.addRun(y + dy, x1 + dx, x2 + dx));
    return builder.build();
  }

  /// Morphological dilation with a square kernel that extends `radius` pixels from its center. The
  /// result may extend outside the image.
  public Mask dilate(int radius) {
    Builder builder = new Builder();
    forEachRun((y, x1, x2) -> builder.addRun(y, x1 - radius, x2 + radius));
    Mask horizontalDilation = builder.build();
    return computeUnion(
        IntStream.rangeClosed(-radius, radius)
            .mapToObj(dy -> horizontalDilation.translate(0, dy))
            .toList());
  }

  /// Intersection over union; 0 if both masks are empty.
  public double computeIou(Mask other) {
    long intersectionArea = computeIntersectionArea(other);
    return intersectionArea == 0
        ? 0
        : (double) intersectionArea / (computeArea() + other.computeArea() - intersectionArea);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Mask mask && Arrays.equals(runs, mask.runs);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(runs);
  }

  @Override
  public String toString() {
    return "Mask[%d pixels in %s]".formatted(computeArea(), computeBounds());
  }

  /// Collects runs in row-major order, and merges adjacent or overlapping ones.
  public static final class Builder {
    private int[] runs = new int[48];
    private int size;

    /// Adds the pixels of row `y` from `x1`, inclusive, to `x2`, exclusive.
    public void addRun(int y, int x1, int x2) {
      if (x2 <= x1) {
        return;
      }
      if (size > 0 && (y < runs[size - 3] || (y == runs[size - 3] && x1 < runs[size - 2]))) {
        throw new IllegalArgumentException("runs must be added in row-major order");
      }
      if (size > 0 && y == runs[size - 3] && x1 <= runs[size - 1]) {
        runs[size - 1] = Math.max(x2, runs[size - 1]);
        return;
      }
      if (size == runs.length) {
        runs = Arrays.copyOf(runs, 2 * size);
      }
      runs[size++] = y;
      runs[size++] = x1;
      runs[size++] = x2;
    }

    /// Builds the mask of the added runs.
    public Mask build() {
      return new Mask(Arrays.copyOf(runs, size));
    }
  }
}
