package org.lotuspick.anchorhead.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Point;

/// Clusters box sizes. Targets match anchors by size ratio, so distances are in log space: a stalk
/// 4 px wide then has the same weight as a pod 100 px wide.
final class KMeans {
  private static final int MAX_SAMPLE_SIZE = 5000;
  private static final int RESTART_COUNT = 8;
  private static final int ITERATION_COUNT = 30;

  private KMeans() {}

  /// Sorted by ascending area. The result is deterministic for the same `boxes`.
  static List<Anchor> clusterAnchors(List<Box> boxes, int clusterCount) {
    RandomGenerator random = new SplittableRandom(0);
    List<Box> sample =
        boxes.size() <= MAX_SAMPLE_SIZE
            ? boxes
            : random.ints(MAX_SAMPLE_SIZE, 0, boxes.size()).mapToObj(boxes::get).toList();
    List<Point> logSizes =
        sample.stream()
            .map(box ->
                new Point(Math.log(Math.max(box.width(), 2)), Math.log(Math.max(box.height(), 2))))
            .toList();
    return Stream.generate(() ->
            refineCentroids(
                logSizes,
                random.ints(clusterCount, 0, logSizes.size()).mapToObj(logSizes::get).toList()))
        .limit(RESTART_COUNT)
        .min(
            Comparator.comparingDouble(centroids ->
                logSizes.stream()
                    .mapToDouble(logSize ->
                        computeSquaredDistance(
                            logSize, centroids.get(findNearestIndex(centroids, logSize))))
                    .sum()))
        .orElseThrow()
        .stream()
        .sorted(Comparator.comparingDouble(centroid -> centroid.x() + centroid.y()))
        .map(centroid ->
            new Anchor(
                Math.rint(10 * Math.exp(centroid.x())) / 10,
                Math.rint(10 * Math.exp(centroid.y())) / 10))
        .toList();
  }

  private static List<Point> refineCentroids(List<Point> logSizes, List<Point> initialCentroids) {
    List<Point> centroids = new ArrayList<>(initialCentroids);
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      logSizes.stream()
          .collect(Collectors.groupingBy(logSize -> findNearestIndex(centroids, logSize)))
          .forEach((clusterIndex, members) ->
              centroids.set(
                  clusterIndex,
                  new Point(
                      members.stream().collect(Collectors.averagingDouble(Point::x)),
                      members.stream().collect(Collectors.averagingDouble(Point::y)))));
    }
    return centroids;
  }

  private static int findNearestIndex(List<Point> centroids, Point logSize) {
    int nearestIndex = 0;
    for (int i = 1; i < centroids.size(); i++) {
      if (computeSquaredDistance(centroids.get(i), logSize)
          < computeSquaredDistance(centroids.get(nearestIndex), logSize)) {
        nearestIndex = i;
      }
    }
    return nearestIndex;
  }

  private static double computeSquaredDistance(Point a, Point b) {
    return (a.x() - b.x()) * (a.x() - b.x()) + (a.y() - b.y()) * (a.y() - b.y());
  }
}
