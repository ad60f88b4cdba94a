package org.lotuspick.pipeline.internal;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.support.Percentiles;

/// The most recent latency samples of one stage, and the total sample count.
final class LatencyRecorder {
  private static final int MAX_SAMPLE_COUNT = 512;
  private static final Duration RATE_WINDOW = Duration.ofSeconds(5);

  private record LatencySample(long endNanos, long durationNanos) {}

  private final String stageName;
  private final Deque<LatencySample> samples = new ArrayDeque<>();
  private long totalCount;

  LatencyRecorder(String stageName) {
    this.stageName = stageName;
  }

  /// Records the time elapsed since `startNanos`, and returns the current `System.nanoTime`.
  synchronized long recordSince(long startNanos) {
    long nowNanos = System.nanoTime();
    totalCount++;
    samples.add(new LatencySample(nowNanos, nowNanos - startNanos));
    if (samples.size() > MAX_SAMPLE_COUNT) {
      samples.remove();
    }
    return nowNanos;
  }

  synchronized long getTotalCount() {
    return totalCount;
  }

  /// Samples per second over `RATE_WINDOW`; decays to zero when no more are recorded.
  synchronized double getRatePerSecond() {
    long nowNanos = System.nanoTime();
    List<LatencySample> recentSamples =
        samples.stream()
            .filter(sample -> nowNanos - sample.endNanos < RATE_WINDOW.toNanos())
            .toList();
    return recentSamples.size() < 2
        ? 0
        : (recentSamples.size() - 1) * 1e9 / (nowNanos - recentSamples.getFirst().endNanos);
  }

  /// Empty before the first sample.
  synchronized Optional<PipelineStatus.StageLatency> getLatency() {
    double[] millis = samples.stream().mapToDouble(sample -> sample.durationNanos / 1e6).toArray();
    if (samples.isEmpty()) {
      return Optional.empty();
    }
    double median = Percentiles.computeMedian(DoubleStream.of(millis));
    double p99 = Percentiles.computeP99(DoubleStream.of(millis));
    return Optional.of(new PipelineStatus.StageLatency(stageName, median, p99));
  }
}
