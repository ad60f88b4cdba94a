package org.lotuspick.commands.internal;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.commands.internal.BenchCommand.StageTiming;
import org.lotuspick.prediction.InferencePhase;
import org.lotuspick.support.Percentiles;

/// Measures a detector's latency, in total and per inference phase.
final class StageProfiler {
  private final List<Double> latenciesMs = new ArrayList<>();
  private final Map<InferencePhase, List<Double>> latenciesMsByPhase =
      new EnumMap<>(InferencePhase.class);

  /// Accumulates over tiles, since each phase runs once per tile.
  private final Map<InferencePhase, Double> currentImageMsByPhase =
      new EnumMap<>(InferencePhase.class);

  private long phaseStartNanos;

  /// Discards earlier samples and runs complete passes over `images`, so that all have equal
  /// weight. Returns the mean instance count per image.
  double measureLatency(Detector detector, List<Image> images, double minSeconds)
      throws InterruptedException {
    latenciesMs.clear();
    latenciesMsByPhase.clear();
    long instanceCount = 0;
    long startNanos = System.nanoTime();
    do {
      for (Image image : images) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long imageStartNanos = System.nanoTime();
        phaseStartNanos = imageStartNanos;
        instanceCount += detector.detect(image).size();
        latenciesMs.add((System.nanoTime() - imageStartNanos) / 1e6);
        currentImageMsByPhase.forEach((phase, elapsedMs) ->
            latenciesMsByPhase.computeIfAbsent(phase, _ -> new ArrayList<>()).add(elapsedMs));
        currentImageMsByPhase.clear();
      }
    } while ((System.nanoTime() - startNanos) / 1e9 < minSeconds);
    return (double) instanceCount / latenciesMs.size();
  }

  int getRunCount() {
    return latenciesMs.size();
  }

  StageTiming summarizeTotal() {
    return summarizeLatencies("total", latenciesMs);
  }

  List<StageTiming> summarizePhases() {
    return latenciesMsByPhase.entrySet().stream()
        .map(entry -> summarizeLatencies(entry.getKey().toString(), entry.getValue()))
        .toList();
  }

  void recordPhaseEnd(InferencePhase phase) {
    long nowNanos = System.nanoTime();
    currentImageMsByPhase.merge(phase, (nowNanos - phaseStartNanos) / 1e6, Double::sum);
    phaseStartNanos = nowNanos;
  }

  private static StageTiming summarizeLatencies(String name, List<Double> samplesMs) {
    return new StageTiming(
        name,
        Percentiles.computeMedian(samplesMs.stream().mapToDouble(Double::doubleValue)),
        Percentiles.computeP99(samplesMs.stream().mapToDouble(Double::doubleValue)));
  }
}
