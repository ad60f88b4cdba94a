package org.lotuspick.training.internal;

import java.util.concurrent.CompletableFuture;
import org.lotuspick.logging.LogFile;
import org.lotuspick.support.Concurrency;

/// Writes a run's files on a background thread during training, one task at a time and in order.
/// The next call rethrows a task's exception on the training thread.
final class BackgroundWriter implements AutoCloseable {
  private CompletableFuture<Void> pendingTask = CompletableFuture.completedFuture(null);

  /// Waits for the previous task, so that at most one snapshot is held.
  void submitTask(Runnable task) {
    awaitCompletion();
    pendingTask =
        CompletableFuture.runAsync(
            LogFile.bindCurrentFile(task),
            runnable -> Thread.ofPlatform().name("lotus-writer").start(runnable));
  }

  /// Rethrows the pending task's exception if it has already failed.
  void checkFailure() {
    if (pendingTask.isDone()) {
      awaitCompletion();
    }
  }

  /// Ignores interrupts, since the files must be complete before the run ends.
  void awaitCompletion() {
    try {
      Concurrency.joinFuture(pendingTask);
    } finally {
      pendingTask = CompletableFuture.completedFuture(null);
    }
  }

  @Override
  public void close() {
    awaitCompletion();
  }
}
