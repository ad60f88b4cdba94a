package org.lotuspick.filesources.internal;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/// Parses timestamps in Unix seconds or ISO 8601.
final class TimestampParser {
  static final String FORMAT_DESCRIPTION =
      "seconds since 1970, or an ISO 8601 timestamp such as 2027-01-05T09:30:00.25Z";

  /// The year 2286. A larger value implies a unit smaller than seconds.
  private static final double MAX_EPOCH_SECONDS = 1e10;

  private TimestampParser() {}

  static Optional<Instant> parse(String text) {
    try {
      if (text.contains(":")) {
        return Optional.of(Instant.parse(text.replace(' ', 'T')));
      }
      double seconds = Double.parseDouble(text);
      return seconds >= 0 && seconds < MAX_EPOCH_SECONDS
          ? Optional.of(Instant.EPOCH.plus(Math.round(seconds * 1e6), ChronoUnit.MICROS))
          : Optional.empty();
    } catch (DateTimeException | NumberFormatException _) {
      return Optional.empty();
    }
  }
}
