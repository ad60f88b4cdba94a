package org.lotuspick.prediction.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Tiling;
import org.lotuspick.prediction.internal.TileDetection.Kind;

/// Merges the detections of overlapping views (tiles and the full image) into one instance per
/// object. Two detections match if their shapes agree in the overlap of their views. NMS has run on
/// each view, so two detections of one view are never merged. An image may have 10,000 views, so
/// each step throws a [CancellationException] once the thread is interrupted.
final class TileMerger {
  private record View(Box window, List<TileDetection> detections) {}

  private record MergeCandidate(
      TileDetection firstDetection, TileDetection secondDetection, double priority) {}

  private final Tiling tiling;
  private final List<View> views = new ArrayList<>();
  private final List<MergeCandidate> mergeCandidates = new ArrayList<>();

  TileMerger(Tiling tiling) {
    this.tiling = tiling;
  }

  /// @param instances in pixel coordinates relative to `window`
  void addDetections(Box window, List<Instance> instances) {
    checkInterrupt();
    List<TileDetection> detections =
        instances.stream().map(instance -> TileDetection.of(instance, window, tiling)).toList();
    View view = new View(window, detections);
    for (View previousView : views) {
      if (previousView.window.intersection(window) > 0) {
        addMergeCandidates(previousView, view);
      }
    }
    views.add(view);
  }

  /// Returns the merged instances, by descending score.
  List<Instance> mergeDetections() {

    var clusterByDetection = new IdentityHashMap<TileDetection, List<TileDetection>>();
    Function<TileDetection, List<TileDetection>> clusterLookup =
        detection -> clusterByDetection.getOrDefault(detection, List.of(detection));
    mergeCandidates.sort(Comparator.comparingDouble(MergeCandidate::priority).reversed());
    for (MergeCandidate candidate : mergeCandidates) {
      checkInterrupt();
      List<TileDetection> mergedCluster =
          new ArrayList<>(clusterLookup.apply(candidate.firstDetection));
      mergedCluster.addAll(clusterLookup.apply(candidate.secondDetection));
      if (mergedCluster.stream().map(TileDetection::viewBounds).distinct().count()
          == mergedCluster.size()) {
        mergedCluster.forEach(detection -> clusterByDetection.put(detection, mergedCluster));
      }
    }
    Set<TileDetection> visitedDetections = Collections.newSetFromMap(new IdentityHashMap<>());
    return views.stream()
        .flatMap(view -> view.detections.stream())
        .map(clusterLookup)
        .filter(cluster -> visitedDetections.add(cluster.getFirst()) && !isSpurious(cluster))
        .map(TileMerger::mergeCluster)
        .sorted(Comparator.comparingDouble(Instance::score).reversed())
        .toList();
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("detection on tiles was interrupted");
    }
  }

  private void addMergeCandidates(View firstView, View secondView) {
    Box overlap = firstView.window.within(secondView.window);
    List<TileDetection> otherDetections = findIntersecting(secondView, overlap);
    List<TileDetection> clippedOthers =
        otherDetections.stream().map(otherDetection -> otherDetection.clipTo(overlap)).toList();
    for (TileDetection detection : findIntersecting(firstView, overlap)) {
      TileDetection clippedDetection = detection.clipTo(overlap);
      for (int i = 0; i < otherDetections.size(); i++) {
        double iou = clippedDetection.computeMatchIou(clippedOthers.get(i));
        if (iou > 0) {
          double score = Math.min(detection.getScore(), otherDetections.get(i).getScore());
          mergeCandidates.add(new MergeCandidate(detection, otherDetections.get(i), iou * score));
        }
      }
    }
  }

  private static List<TileDetection> findIntersecting(View view, Box window) {
    return view.detections.stream()
        .filter(detection -> detection.getBox().intersection(window) > 0)
        .toList();
  }

  /// Whether another tile contains the region and has no such detection: `cluster` is then a
  /// fragment at a tile boundary, or a tiny detection in the full image.
  private boolean isSpurious(List<TileDetection> cluster) {
    Box box = cluster.stream().map(TileDetection::getBox).reduce(Box::union).orElseThrow();
    return cluster.stream().allMatch(detection -> detection.kind() == Kind.TRUNCATED)
        ? tiling.isInsideAnyTile(box)
        : cluster.stream().allMatch(detection -> detection.kind() == Kind.FULL_IMAGE)
            && Math.max(box.width(), box.height()) < tiling.getMinOverlap();
  }

  /// Each pixel is taken from the most reliable view that covers it, so masks are not dilated.
  private static Instance mergeCluster(List<TileDetection> cluster) {
    checkInterrupt();
    List<TileDetection> sortedDetections =
        cluster.stream()
            .sorted(
                Comparator.comparing(TileDetection::kind)
                    .thenComparingDouble(detection -> -detection.getScore()))
            .toList();
    TileDetection bestDetection = sortedDetections.getFirst();
    Box box = bestDetection.getBox();
    Mask mask = bestDetection.instance().mask();
    for (int i = 1; i < sortedDetections.size(); i++) {
      TileDetection detection = sortedDetections.get(i);
      Mask additionalMask = detection.instance().mask();
      if (mask != null && additionalMask != null) {
        for (TileDetection higherRankedDetection : sortedDetections.subList(0, i)) {
          additionalMask =
              TileDetection.subtractWindow(additionalMask, higherRankedDetection.viewBounds());
        }
        box = additionalMask.isEmpty() ? box : box.union(additionalMask.computeBounds());
        mask = Mask.computeUnion(List.of(mask, additionalMask));
      } else if (bestDetection.kind() == Kind.TRUNCATED) {
        box = box.union(detection.getBox());
      }
    }
    double score = cluster.stream().mapToDouble(TileDetection::getScore).max().orElseThrow();
    return new Instance(bestDetection.instance().className(), score, box, mask);
  }
}
