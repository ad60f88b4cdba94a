package org.lotuspick.robust.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jgrapht.alg.matching.MaximumWeightBipartiteMatching;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleWeightedGraph;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.geometry.BoxIndex;
import org.lotuspick.support.pick.FruitGeometry;
import org.osgi.service.component.annotations.Component;

/// Pairs fruits and stalks one to one, by each stalk's endpoint, direction and depth. It solves a
/// bipartite matching for the whole image, since a stalk that a second fruit occludes appears to
/// end at both.
@Component
@Part(name = "robust", summary = "One-to-one matching by stalk endpoint and direction")
public final class StalkEndPairing implements Pairing {
  /// The intersection over the smaller area above which the less confident mask is a duplicate.
  private static final double DUPLICATE_OVERLAP_RATIO = 0.6;

  /// In fruit radii: the maximum sum of the gap, direction and depth costs.
  private static final double MAX_COST = 2.5;

  /// The cost of a cue that cannot be measured.
  private static final double MISSING_FEATURE_COST = 0.5;

  /// The weight of an occluded gap, in which the stalk may continue.
  private static final double OCCLUDED_GAP_WEIGHT = 0.4;

  /// In fruit radii: the largest gap between a fruit and its stalk, even if it is occluded.
  private static final double MAX_GAP_RADII = 3;

  /// The depth change per unit of length in the image plane that few stalks exceed.
  private static final double TYPICAL_MAX_SLOPE = 1;

  private static final int GAP_SAMPLE_COUNT = 12;

  @Override
  public Step prepare(Options options) {
    return (fruits, stalks, depthImage) ->
        matchPairs(
            removeDuplicates(fruits, (a, b) -> haveSameDepth(a, b, depthImage)),
            removeDuplicates(stalks, (_, _) -> true),
            depthImage);
  }

  private static List<Pair> matchPairs(
      List<Instance> fruits, List<Instance> stalks, @Nullable DepthImage depthImage) {
    var graph = new SimpleWeightedGraph<Integer, DefaultWeightedEdge>(DefaultWeightedEdge.class);
    Set<Integer> fruitVertices = createVertexRange(0, fruits.size());
    Set<Integer> stalkVertices = createVertexRange(fruits.size(), stalks.size());
    fruitVertices.forEach(graph::addVertex);
    stalkVertices.forEach(graph::addVertex);
    List<FruitFeatures> fruitFeatures =
        fruits.stream().map(fruit -> FruitFeatures.of(requireMask(fruit), depthImage)).toList();
    Function<Integer, Box> fruitRegion =
        vertex -> {
          FruitFeatures fruit = fruitFeatures.get(vertex);
          return fruit.mask().computeBounds().grown(MAX_GAP_RADII * fruit.radius());
        };
    BoxIndex<Integer> fruitIndex = new BoxIndex<>(List.copyOf(fruitVertices), fruitRegion);
    for (int stalkVertex : stalkVertices) {
      Instance stalk = stalks.get(stalkVertex - fruits.size());
      Centerline centerline = Centerline.of(requireMask(stalk));
      Centerline reversedCenterline = centerline.reverse();
      Box searchBox = centerline.mask().computeBounds().grown(MAX_GAP_RADII * centerline.width());
      for (int fruitVertex : fruitIndex.findOverlapping(searchBox)) {
        FruitFeatures fruit = fruitFeatures.get(fruitVertex);
        double cost =
            computeCost(
                fruit, centerline.startsAt(fruit) ? centerline : reversedCenterline, depthImage);
        if (cost < MAX_COST) {
          // At equal cost, the more confident mask is less likely to merge two objects.
          double confidence = fruits.get(fruitVertex).score() * stalk.score();
          graph.setEdgeWeight(
              graph.addEdge(fruitVertex, stalkVertex), (MAX_COST - cost) * (1 + confidence));
        }
      }
    }
    return new MaximumWeightBipartiteMatching<>(graph, fruitVertices, stalkVertices)
        .getMatching().getEdges().stream()
            .sorted(Comparator.comparing(graph::getEdgeSource))
            .map(edge ->
                new Pair(
                    fruits.get(graph.getEdgeSource(edge)),
                    stalks.get(graph.getEdgeTarget(edge) - fruits.size())))
            .toList();
  }

  private static double computeCost(
      FruitFeatures fruit, Centerline centerline, @Nullable DepthImage depthImage) {
    // The radius of a mostly occluded fruit is underestimated relative to its stalk.
    double radius = Math.max(fruit.radius(), 3 * centerline.width());
    Point endpoint = centerline.getStart();
    double normalizedDistance = fruit.distanceTo(endpoint) / radius;
    double directionCost =
        centerline
            .getDirection(0)
            .map(tangent -> tangent.computeRayDistance(endpoint, fruit.center()) / radius)
            .orElse(MISSING_FEATURE_COST);
    if (depthImage == null
        || fruit.geometry().isEmpty()
        || OCCLUDED_GAP_WEIGHT * normalizedDistance + directionCost >= MAX_COST) {
      return normalizedDistance + directionCost;
    }
    FruitGeometry geometry = fruit.geometry().get();
    List<DepthSample> samples =
        DepthSample.collectForegroundSamples(centerline, geometry, depthImage);
    int inlierCount =
        DepthSample.filterByFruitDepth(samples, centerline, fruit, geometry, TYPICAL_MAX_SLOPE)
            .size();
    double depthCost =
        samples.isEmpty()
            ? MISSING_FEATURE_COST
            : 1.5 * Math.max(0, 1 - 2.0 * inlierCount / samples.size());
    double occludedFraction =
        computeOccludedFraction(
            endpoint, FruitFeatures.findNearestPixel(fruit.mask(), endpoint), geometry, depthImage);
    return normalizedDistance * (1 - occludedFraction * (1 - OCCLUDED_GAP_WEIGHT))
        + directionCost
        + depthCost;
  }

  /// The fraction of the segment between `from` and `to` that is nearer than the fruit.
  private static double computeOccludedFraction(
      Point from, Point to, FruitGeometry geometry, DepthImage depthImage) {
    return IntStream.range(1, GAP_SAMPLE_COUNT)
        .mapToDouble(i ->
            depthImage.metres(
                (int) (from.x() + (to.x() - from.x()) * i / GAP_SAMPLE_COUNT),
                (int) (from.y() + (to.y() - from.y()) * i / GAP_SAMPLE_COUNT)))
        .filter(z -> z > 0)
        .map(z -> z < geometry.surfaceDepth() ? 1 : 0)
        .average()
        .orElse(0);
  }

  /// Removes duplicates, such as one fruit that was detected in two ripeness classes.
  private static List<Instance> removeDuplicates(
      List<Instance> instances, BiPredicate<Mask, Mask> canBeDuplicates) {
    List<Instance> sortedInstances =
        instances.stream().sorted(Comparator.comparingDouble(Instance::score).reversed()).toList();
    BoxIndex<Instance> boxIndex =
        new BoxIndex<>(sortedInstances, instance -> requireMask(instance).computeBounds());
    Set<Instance> uniqueInstances = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Instance candidate : sortedInstances) {
      Mask mask = requireMask(candidate);
      if (boxIndex.findOverlapping(mask.computeBounds()).stream()
          .filter(uniqueInstances::contains)
          .map(StalkEndPairing::requireMask)
          .noneMatch(retainedMask ->
              retainedMask.computeIntersectionArea(mask)
                      > DUPLICATE_OVERLAP_RATIO
                          * Math.min(retainedMask.computeArea(), mask.computeArea())
                  && canBeDuplicates.test(retainedMask, mask))) {
        uniqueInstances.add(candidate);
      }
    }
    return sortedInstances.stream().filter(uniqueInstances::remove).toList();
  }

  /// False if one fruit is behind the other, so that their masks overlap without being duplicates.
  private static boolean haveSameDepth(
      Mask firstMask, Mask secondMask, @Nullable DepthImage depthImage) {
    FruitGeometry firstGeometry = FruitFeatures.of(firstMask, depthImage).geometry().orElse(null);
    FruitGeometry secondGeometry = FruitFeatures.of(secondMask, depthImage).geometry().orElse(null);
    return firstGeometry == null
        || secondGeometry == null
        || Math.abs(firstGeometry.surfaceDepth() - secondGeometry.surfaceDepth())
            <= Math.min(firstGeometry.halfExtent(), secondGeometry.halfExtent())
                + firstGeometry.getDepthTolerance();
  }

  private static Set<Integer> createVertexRange(int firstVertex, int vertexCount) {
    return IntStream.range(firstVertex, firstVertex + vertexCount)
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Mask requireMask(Instance instance) {
    return requireNonNull(instance.mask());
  }
}
