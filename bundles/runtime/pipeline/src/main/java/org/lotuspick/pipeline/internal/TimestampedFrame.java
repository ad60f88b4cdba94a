package org.lotuspick.pipeline.internal;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.lotuspick.api.camera.Frame;

/// A frame in the pipeline, with its capture time.
///
/// @param isLive whether `maxAge` applies; false for a recording's frames
/// @param captureNanos the capture time on the monotonic `System.nanoTime` clock
record TimestampedFrame(Frame frame, boolean isLive, long captureNanos) {
  static TimestampedFrame of(Frame frame, boolean isLive) {
    Instant time = frame.time();
    long ageMillis =
        isLive && time != null
            ? Math.clamp(time.until(Instant.now()).toMillis(), 0, Integer.MAX_VALUE)
            : 0;
    return new TimestampedFrame(
        frame, isLive, System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(ageMillis));
  }

  Duration getAge() {
    return Duration.ofNanos(System.nanoTime() - captureNanos);
  }

  boolean isOlderThan(Duration maxAge) {
    return isLive && getAge().compareTo(maxAge) > 0;
  }
}
