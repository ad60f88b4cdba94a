package org.lotuspick.logging;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// The log file of the job on the current thread. The binding is a scoped value, so concurrent jobs
/// never write to each other's file, not even from a pooled thread.
public final class LogFile {
  private static final Logger LOGGER = LoggerFactory.getLogger(LogFile.class);
  private static final ScopedValue<Path> CURRENT_FILE = ScopedValue.newInstance();

  private LogFile() {}

  /// Calls `job`, appending its log events and its failure to `file`. If `file` is already bound,
  /// the outer call logs the failure.
  public static <T, X extends Throwable> T callWithFile(Path file, ScopedValue.CallableOp<T, X> job)
      throws X {
    if (findCurrentFile().equals(Optional.of(file))) {
      return job.call();
    }
    return ScopedValue.where(CURRENT_FILE, file).call(() -> callAndLogFailure(job));
  }

  /// Returns a task that logs to the caller's file, on whichever thread it runs.
  public static Runnable bindCurrentFile(Runnable task) {
    return findCurrentFile()
        .<Runnable>map(file -> () -> ScopedValue.where(CURRENT_FILE, file).run(task))
        .orElse(task);
  }

  public static Optional<Path> findCurrentFile() {
    return CURRENT_FILE.isBound() ? Optional.of(CURRENT_FILE.get()) : Optional.empty();
  }

  private static <T, X extends Throwable> T callAndLogFailure(ScopedValue.CallableOp<T, X> job)
      throws X {
    try {
      return job.call();
    } catch (Throwable e) {
      if (e instanceof InterruptedException || e instanceof CancellationException) {
        LOGGER.info("the job was interrupted");
      } else {
        LOGGER.error("the job failed", e);
      }
      throw e;
    }
  }
}
