package org.lotuspick.support.pick;

import java.time.Duration;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseStream;

/// A thread-safe buffer of timestamped poses, which interpolates but never extrapolates.
public final class PoseBuffer implements PoseStream {
  private final NavigableMap<Instant, Pose> posesByTimestamp = new TreeMap<>();
  private final Duration maxGap;
  private final int capacity;

  /// @param maxGap the maximum interval between two poses that is interpolated
  /// @param capacity the maximum pose count; the oldest are evicted first
  public PoseBuffer(Duration maxGap, int capacity) {
    this.maxGap = maxGap;
    this.capacity = capacity;
  }

  /// Adds `pose`, replacing any with the same `timestamp`. Timestamps may be out of order.
  public synchronized void addPose(Instant timestamp, Pose pose) {
    posesByTimestamp.put(timestamp, pose);
    if (posesByTimestamp.size() > capacity) {
      posesByTimestamp.pollFirstEntry();
    }
  }

  @Override
  public synchronized Optional<Pose> at(Instant timestamp) {
    var previousEntry = posesByTimestamp.floorEntry(timestamp);
    var nextEntry = posesByTimestamp.ceilingEntry(timestamp);
    if (previousEntry == null || nextEntry == null) {
      return Optional.empty();
    }
    Duration sampleInterval = Duration.between(previousEntry.getKey(), nextEntry.getKey());
    if (sampleInterval.compareTo(maxGap) > 0) {
      return Optional.empty();
    }
    double elapsedNanos = (double) Duration.between(previousEntry.getKey(), timestamp).toNanos();
    return Optional.of(
        sampleInterval.isZero()
            ? previousEntry.getValue()
            : previousEntry
                .getValue()
                .towards(nextEntry.getValue(), elapsedNanos / sampleInterval.toNanos()));
  }
}
