package org.lotuspick.registry.internal;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/// Counts the open leases of one part.
final class LeaseCounter {
  private int openLeaseCount;
  private volatile boolean revoked;

  /// Counts a new lease; returns false if the part is revoked.
  synchronized boolean tryAcquire() {
    if (revoked) {
      return false;
    }
    openLeaseCount++;
    return true;
  }

  synchronized void release() {
    openLeaseCount--;
    notifyAll();
  }

  boolean isRevoked() {
    return revoked;
  }

  /// Rejects new leases, and waits up to `timeout` for the open ones to close.
  synchronized void revokeAndAwait(Duration timeout) {
    revoked = true;
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    try {
      while (openLeaseCount > 0 && deadlineNanos - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
