package org.lotuspick.support;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/// The size of thread pools, and waiting for a task so that its exception keeps its type.

public final class Concurrency {
  private Concurrency() {}

  /// The number of compute threads, which the launcher derives from `LOTUS_THREADS`.
  public static int getThreadCount() {
    return Integer.getInteger("lotus.threads", Runtime.getRuntime().availableProcessors());
  }

  /// Waits for `future`, ignoring interrupts, and rethrows its exception.
  public static <T> T joinFuture(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw unwrapCause(e);
    }
  }

  /// Waits for `future`, and rethrows its exception.
  ///
  /// @throws CancellationException on an interrupt, which stays set; it names `operationName`
  public static <T> T awaitFuture(Future<T> future, String operationName) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw unwrapCause(e);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException(operationName + " was interrupted");
    }
  }

  private static RuntimeException unwrapCause(Exception wrapper) {
    if (wrapper.getCause() instanceof Error error) {
      throw error;
    }
    return wrapper.getCause() instanceof RuntimeException cause
        ? cause
        : new CompletionException(wrapper.getCause());
  }
}
