package org.lotuspick.live.internal;

import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Logs the standard error of driver processes. They share one rate limit, because a retry loop
/// starts a new process about every second. A repeated line is logged once per interval.
final class DriverOutputLog {
  static final int MAX_LINES_PER_INTERVAL = 100;
  static final int MAX_LINE_LENGTH = 500;
  static final Duration INTERVAL = Duration.ofMinutes(10);

  private static final Logger LOGGER = LoggerFactory.getLogger(DriverOutputLog.class);

  private final Consumer<String> lineConsumer;
  private final LongSupplier nanoClock;
  private long intervalStartNanos;
  private final Set<String> loggedLines = new HashSet<>();

  DriverOutputLog() {
    this(line -> LOGGER.warn("{}", line), System::nanoTime);
  }

  DriverOutputLog(Consumer<String> lineConsumer, LongSupplier nanoClock) {
    this.lineConsumer = lineConsumer;
    this.nanoClock = nanoClock;
    intervalStartNanos = nanoClock.getAsLong();
  }

  /// Reads `output` to its end. Lines are truncated while they are read, which bounds the memory.
  void logLines(Reader output) {
    StringBuilder line = new StringBuilder();
    try (output) {
      for (int character = output.read(); character >= 0; character = output.read()) {
        if (character == '\n') {
          logLine(line.toString());
          line.setLength(0);
        } else if (line.length() < MAX_LINE_LENGTH) {
          line.append((char) character);
        }
      }
    } catch (IOException _) {
      // Killing the process closes the stream.
    }
    logLine(line.toString());
  }

  private synchronized void logLine(String line) {
    if (line.isBlank()) {
      return;
    }
    if (nanoClock.getAsLong() - intervalStartNanos >= INTERVAL.toNanos()) {
      intervalStartNanos = nanoClock.getAsLong();
      loggedLines.clear();
    }
    if (loggedLines.size() > MAX_LINES_PER_INTERVAL || !loggedLines.add(line)) {
      return;
    }
    if (loggedLines.size() <= MAX_LINES_PER_INTERVAL) {
      lineConsumer.accept(line.stripTrailing());
    } else {
      lineConsumer.accept(
          "dropping the driver's output above %d lines in %d minutes"
              .formatted(MAX_LINES_PER_INTERVAL, INTERVAL.toMinutes()));
    }
  }
}
