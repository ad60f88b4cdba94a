package org.lotuspick.localizationevaluation;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The metrics of one localization strategy. Fractions are from 0 to 1, and null if the denominator
/// is 0. Positions that are flagged as inferred are excluded.
///
/// @param pairs the number of ground truth pairs of the requested fruit classes
/// @param paired the fraction of those pairs with a target that has the correct fruit and stalk
/// @param wrongTargets the number of targets that match no ground truth pair or duplicate one
/// @param onStalk the fraction of targets whose grasp point is on the ground truth stalk mask
/// @param nearPairs the number of ground truth pairs within 1 m
/// @param nearLocated the fraction of `nearPairs` that have a target with a position
/// @param nearMedianMm the median distance of those positions from the ground truth centerline
/// @param positions the number of measured positions at any range
/// @param farOff the fraction of positions more than 30 mm from the ground truth centerline, or on
///   a false positive stalk
/// @param decoys the distractor counts by class
public record StrategyMetrics(
    int pairs,
    int targets,
    @Nullable Double paired,
    int wrongTargets,
    @Nullable Double onStalk,
    int nearPairs,
    @Nullable Double nearLocated,
    @Nullable Double nearMedianMm,
    int positions,
    int inferred,
    @Nullable Double medianMm,
    @Nullable Double farOff,
    Map<String, DistractorCounts> decoys) {
  /// The number of visible distractors of one class, and of the targets generated on them.
  public record DistractorCounts(int seen, int targets) {}
}
