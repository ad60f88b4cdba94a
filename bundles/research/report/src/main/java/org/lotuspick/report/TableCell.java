package org.lotuspick.report;

import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// One cell of a [ReportTable]: a string, which may be user input, or a metric over runs.
///
/// @param deviationText empty unless the metric has several runs
/// @param value the string or the unrounded mean; null if the cell is empty
record TableCell(
    String text, String deviationText, @Nullable Object value, @Nullable Double deviation) {
  static final TableCell EMPTY = of("");

  static TableCell of(String text) {
    return new TableCell(text, "", text.isEmpty() ? null : text, null);
  }

  /// @param format such as `%+.3f`
  static TableCell of(double number, String format) {
    Object value = number == Math.rint(number) ? (Object) (long) number : (Object) number;
    return new TableCell(String.format(Locale.ROOT, format, number), "", value, null);
  }

  static TableCell of(Optional<SampleStatistics> statistics, String format) {
    TableCell mean = ofMean(statistics, format);
    if (statistics.isEmpty() || statistics.get().values().size() < 2) {
      return mean;
    }
    double deviation = statistics.get().computeStandardDeviation();
    return new TableCell(mean.text, of(deviation, format).text, mean.value, deviation);
  }

  /// Omits the standard deviation, for metrics that do not depend on the seed.
  static TableCell ofMean(Optional<SampleStatistics> statistics, String format) {
    return statistics.map(values -> of(values.computeMean(), format)).orElse(EMPTY);
  }

  /// In the format of the output of `eval`.
  static TableCell ofMetric(Optional<SampleStatistics> statistics) {
    return of(statistics, "%.3f");
  }

  static TableCell ofCount(int count) {
    return of(count, "%.0f");
  }

  boolean isNumeric() {
    return value instanceof Number;
  }

  /// Applies `escape` to a string, and joins a mean and its deviation with `plusMinus`.
  String format(UnaryOperator<String> escape, String plusMinus) {
    return !isNumeric()
        ? escape.apply(text)
        : deviation == null ? text : text + plusMinus + deviationText;
  }
}
