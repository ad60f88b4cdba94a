package org.lotuspick.pipeline.internal;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.Progress;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.localization.PickClasses;

/// Counts the fruits that got no measured position, by reason. Reads are thread-safe.
final class ReasonCounts {
  private final Map<Reason, Long> totals = new EnumMap<>(Reason.class);

  /// Fails with the reasons of the last frame with fruit, if that had no measured position.
  final StageHealth health;

  ReasonCounts(Progress progress) {
    health = new StageHealth("targets", progress);
  }

  /// Adds the counts of one frame. A frame without fruit leaves the state unchanged.
  void addFrame(Picks picks, PickClasses pickClasses) {
    Map<Reason, Long> counts = new EnumMap<>(Reason.class);
    Stream.concat(
            picks.targets().stream().flatMap(target -> Stream.ofNullable(target.reason())),
            picks.unpairedReasons().values().stream())
        .forEach(reason -> counts.merge(reason, 1L, Long::sum));
    synchronized (this) {
      counts.forEach((reason, reasonCount) -> totals.merge(reason, reasonCount, Long::sum));
    }
    // A model without a stalk class can only output fruit centers.
    boolean hasPosition =
        pickClasses.stalkClass() == null
            ? !picks.spheres().isEmpty()
            : picks.targets().stream().anyMatch(target -> target.findMeasuredPose().isPresent());
    if (hasPosition) {
      health.reportSuccess();
    } else if (!counts.isEmpty()) {
      health.reportFailure(
          counts.entrySet().stream()
              .map(entry -> entry.getValue() + " " + entry.getKey())
              .collect(Collectors.joining(", ", "no fruit has a measured position (", ")")));
    }
  }

  /// The counts since the start, by reason key.
  synchronized Map<String, Long> getTotals() {
    Map<String, Long> totalsByKey = new LinkedHashMap<>();
    totals.forEach((reason, reasonCount) -> totalsByKey.put(reason.toString(), reasonCount));
    return totalsByKey;
  }
}
