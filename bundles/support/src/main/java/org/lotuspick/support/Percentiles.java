package org.lotuspick.support;

import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import org.apache.commons.numbers.arrays.Selection;

/// Order statistics. Each result is one of the samples, never an interpolation, so a median depth
/// cannot lie between a stalk and its background.

public final class Percentiles {
  private Percentiles() {}

  /// The upper median; NaN if there are no `samples`.
  public static double computeMedian(DoubleStream samples) {
    return selectByRank(samples, sampleCount -> sampleCount / 2);
  }

  /// The 99th percentile by nearest rank; NaN if there are no `samples`.
  public static double computeP99(DoubleStream samples) {
    return selectByRank(samples, sampleCount -> sampleCount - 1 - sampleCount / 100);
  }

  private static double selectByRank(DoubleStream samples, IntUnaryOperator indexForCount) {
    double[] values = samples.toArray();
    if (values.length == 0) {
      return Double.NaN;
    }
    int index = indexForCount.applyAsInt(values.length);
    Selection.select(values, index);
    return values[index];
  }
}
