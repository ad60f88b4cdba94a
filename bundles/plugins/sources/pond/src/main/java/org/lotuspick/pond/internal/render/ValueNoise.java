package org.lotuspick.pond.internal.render;

import java.util.Arrays;
import java.util.SplittableRandom;

/// Smooth, periodic value noise with a feature size of about 1. Values are uniform in `[0, 1)`, so
/// `sample(x, y) < p` selects regions that cover the fraction `p` of the plane.
public final class ValueNoise {
  private static final int LATTICE_SIZE = 64;
  private static final int SAMPLES_PER_CELL = 8;
  private static final int TILE_SIZE = LATTICE_SIZE * SAMPLES_PER_CELL;
  private static final float[] TILE = equalizeHistogram(createTile());

  private ValueNoise() {}

  public static float sample(double x, double y) {
    return TILE[
        ((int) (y * SAMPLES_PER_CELL) & (TILE_SIZE - 1)) * TILE_SIZE
            + ((int) (x * SAMPLES_PER_CELL) & (TILE_SIZE - 1))];
  }

  private static float[] createTile() {
    double[] lattice = new SplittableRandom(1).doubles(LATTICE_SIZE * LATTICE_SIZE).toArray();
    float[] tile = new float[TILE_SIZE * TILE_SIZE];
    for (int y = 0; y < TILE_SIZE; y++) {
      int topRow = y / SAMPLES_PER_CELL * LATTICE_SIZE;
      int bottomRow = (topRow + LATTICE_SIZE) % lattice.length;
      for (int x = 0; x < TILE_SIZE; x++) {
        int left = x / SAMPLES_PER_CELL;
        int right = (left + 1) % LATTICE_SIZE;
        double topValue = interpolateSmoothstep(lattice[topRow + left], lattice[topRow + right], x);
        double bottomValue =
            interpolateSmoothstep(lattice[bottomRow + left], lattice[bottomRow + right], x);
        tile[y * TILE_SIZE + x] = (float) interpolateSmoothstep(topValue, bottomValue, y);
      }
    }
    return tile;
  }

  private static double interpolateSmoothstep(double startValue, double endValue, int sampleIndex) {
    double t = (sampleIndex % SAMPLES_PER_CELL + 0.5) / SAMPLES_PER_CELL;
    return startValue + (endValue - startValue) * t * t * (3 - 2 * t);
  }

  /// Replaces each value by its normalized rank, in place.
  private static float[] equalizeHistogram(float[] values) {
    float[] sortedValues = values.clone();
    Arrays.sort(sortedValues);
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) Arrays.binarySearch(sortedValues, values[i]) / values.length;
    }
    return values;
  }
}
