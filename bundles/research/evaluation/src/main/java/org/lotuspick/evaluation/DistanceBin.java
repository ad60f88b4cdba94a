package org.lotuspick.evaluation;

import com.fasterxml.jackson.annotation.JsonProperty;

/// The counts of one class in one distance range; see [DetectionMatch].
public record DistanceBin(
    String className,
    @JsonProperty("near") double minDistance,
    @JsonProperty("far") double maxDistance,
    @JsonProperty("right") int truePositives,
    @JsonProperty("missed") int falseNegatives,
    @JsonProperty("wrong") int falsePositives) {
  /// Adds the counts of `other`, a bin of the same class and range.
  public DistanceBin plus(DistanceBin other) {
    return new DistanceBin(
        className,
        minDistance,
        maxDistance,
        truePositives + other.truePositives,
        falseNegatives + other.falseNegatives,
        falsePositives + other.falsePositives);
  }
}
