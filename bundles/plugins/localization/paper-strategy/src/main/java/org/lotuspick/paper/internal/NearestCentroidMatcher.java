package org.lotuspick.paper.internal;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.geometry.BoxIndex;
import org.osgi.service.component.annotations.Component;

/// Assigns each stalk to the fruit with the nearest centroid, so a fruit may have several.
@Component
@Part(name = "paper", summary = "Each stalk is assigned to the fruit with the nearest centroid")
public final class NearestCentroidMatcher implements Pairing {
  private record Candidate(Instance fruit, Point centroid) {}

  @Override
  public Step prepare(Options options) {
    return (fruits, stalks, _) -> {
      List<Candidate> candidates =
          fruits.stream().map(fruit -> new Candidate(fruit, computeCentroid(fruit))).toList();
      BoxIndex<Candidate> boxIndex =
          new BoxIndex<>(candidates, candidate -> createSearchBox(candidate.centroid, 0));
      return fruits.isEmpty()
          ? List.of()
          : stalks.stream()
              .map(stalk -> new Pair(findNearestFruit(boxIndex, computeCentroid(stalk)), stalk))
              .toList();
    };
  }

  /// Doubles the search radius until a fruit lies within it. `boxIndex` must not be empty.
  private static Instance findNearestFruit(BoxIndex<Candidate> boxIndex, Point point) {
    for (double radius = 16; ; radius *= 2) {
      Optional<Candidate> nearestCandidate =
          boxIndex.findOverlapping(createSearchBox(point, radius)).stream()
              .min(Comparator.comparingDouble(candidate -> candidate.centroid.distanceTo(point)));
      if (nearestCandidate.isPresent()
          && nearestCandidate.get().centroid.distanceTo(point) <= radius) {
        return nearestCandidate.get().fruit;
      }
    }
  }

  private static Box createSearchBox(Point center, double radius) {
    return Box.around(center.x(), center.y(), 2 * radius, 2 * radius);
  }

  private static Point computeCentroid(Instance instance) {
    return requireNonNull(instance.mask()).centroid();
  }
}
