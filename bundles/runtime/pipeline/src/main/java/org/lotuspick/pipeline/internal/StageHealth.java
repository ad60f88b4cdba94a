package org.lotuspick.pipeline.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.support.ErrorMessages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/// The error state of one stage. An error is logged once, however long it lasts, as is recovery.
/// Messages that differ only in their numbers are the same error.
final class StageHealth {
  private static final Logger LOGGER = LoggerFactory.getLogger(StageHealth.class);

  /// A stage that keeps failing and recovering must not flood the log.
  private static final Duration MIN_LOG_INTERVAL = Duration.ofSeconds(10);

  private final String logPrefix;
  private final Progress progress;
  private final Duration minLogInterval;
  private @Nullable String errorMessage;
  private @Nullable String loggedError;
  private long nextLogNanos = System.nanoTime();

  StageHealth(String logPrefix, Progress progress) {
    this(logPrefix, progress, MIN_LOG_INTERVAL);
  }

  StageHealth(String logPrefix, Progress progress, Duration minLogInterval) {
    this.logPrefix = logPrefix;
    this.progress = progress;
    this.minLogInterval = minLogInterval;
  }

  void reportFailure(Throwable cause) {
    if (reportFailure(ErrorMessages.formatLine(cause))) {
      boolean isExpected = cause instanceof LotusException || cause instanceof IOException;
      LOGGER
          .atLevel(isExpected ? Level.WARN : Level.ERROR)
          .setCause(cause)
          .log("{} failed", logPrefix);
    }
  }

  /// Returns whether the error is new, and was therefore logged.
  boolean reportFailure(String message) {
    boolean shouldLog = updateError(message);
    if (shouldLog) {
      progress.note("%s: %s; waiting".formatted(logPrefix, message));
    }
    return shouldLog;
  }

  void reportSuccess() {
    if (updateError(null)) {
      progress.note(logPrefix + ": working");
    }
  }

  synchronized String getErrorOrDefault(String healthyState) {
    return errorMessage == null ? healthyState : errorMessage;
  }

  /// Returns whether to log the change. Logging may block, so it is done outside the lock.
  private synchronized boolean updateError(@Nullable String newError) {
    errorMessage = newError;
    String error = newError == null ? null : newError.replaceAll("\\d+", "");
    boolean shouldLog =
        !Objects.equals(error, loggedError)
            && (error == null || System.nanoTime() - nextLogNanos >= 0);
    if (shouldLog) {
      loggedError = error;
      nextLogNanos = System.nanoTime() + minLogInterval.toNanos();
    }
    return shouldLog;
  }
}
