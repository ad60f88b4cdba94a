package org.lotuspick.pipeline.internal;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/// A thread that repeats one step until its work is done or it is stopped. Any exception from a
/// step is reported, and the stage continues.
abstract class PipelineStage {
  private static final Duration RETRY_DELAY = Duration.ofMillis(100);

  final StageHealth health;

  private final Thread thread;
  private volatile boolean stopped;

  PipelineStage(String name, StageHealth health) {
    this.health = health;
    thread = Thread.ofPlatform().name("robot " + name).daemon().unstarted(this::run);
  }

  /// Processes one unit of work, and returns whether there is more.
  abstract boolean runStep() throws IOException, InterruptedException;

  /// Prepares for the next step, after `failure` aborted one and was reported.
  abstract void recoverFrom(Throwable failure) throws InterruptedException;

  /// Releases the stage's resources, on the stage's own thread if that was started.
  abstract void releaseResources();

  final void start() {
    thread.start();
  }

  final void stop() {
    stopped = true;
    if (thread.getState() == Thread.State.NEW) {
      releaseResources();
    }
    thread.interrupt();
  }

  final boolean isAlive() {
    return thread.isAlive();
  }

  final boolean isStopped() {
    return stopped;
  }

  /// Returns whether the thread terminated within `timeout`.
  final boolean awaitTermination(Duration timeout) throws InterruptedException {
    return !thread.isAlive() || thread.join(timeout);
  }

  private void run() {
    Throwable pendingFailure = null;
    for (boolean hasMoreWork = true; hasMoreWork && !stopped; ) {
      Throwable previousFailure = pendingFailure;
      pendingFailure = null;
      try {
        if (previousFailure == null) {
          hasMoreWork = runStep();
        } else {
          health.reportFailure(previousFailure);
          recoverFrom(previousFailure);
        }
      } catch (Throwable e) {
        // Only `stop` ends the thread; any other interrupt is a plug-in's failure.
        Thread.interrupted();
        pendingFailure = e;
        if (previousFailure != null) {
          LockSupport.parkNanos(RETRY_DELAY.toNanos());
        }
      }
    }
    Thread.interrupted();
    try {
      releaseResources();
    } catch (Throwable e) {
      health.reportFailure(e);
    }
  }
}
