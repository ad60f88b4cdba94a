package org.lotuspick.pipeline.internal;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// A queue between two threads that drops its oldest items when full.
final class DropOldestQueue<T> {
  /// The interval at which an idle thread checks whether a part's bundle is stopping.
  static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  private final BlockingQueue<T> items = new LinkedBlockingQueue<>();
  private final AtomicLong droppedCount = new AtomicLong();
  private volatile boolean finished;

  /// Never blocks: items beyond `capacity` are dropped, oldest first.
  void put(T item, int capacity) {
    while (items.size() >= capacity && items.poll() != null) {
      droppedCount.incrementAndGet();
    }
    items.add(item);
  }

  /// Waits up to `POLL_INTERVAL` for the queue to be empty, and returns whether it is.
  synchronized boolean awaitEmpty() throws InterruptedException {
    long deadlineNanos = System.nanoTime() + POLL_INTERVAL.toNanos();
    while (!items.isEmpty() && deadlineNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
    }
    return items.isEmpty();
  }

  /// Removes the next item; null if none arrives within `POLL_INTERVAL`.
  @Nullable T poll() throws InterruptedException {
    T item = items.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    synchronized (this) {
      notifyAll();
    }
    return item;
  }

  /// Signals that no more items will be added.
  void finishInput() {
    finished = true;
  }

  boolean isDrained() {
    return finished && items.isEmpty();
  }

  long getDroppedCount() {
    return droppedCount.get();
  }
}
