package org.lotuspick.paper.internal;

import java.util.Optional;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.vision.Point;
import org.osgi.service.component.annotations.Component;

/// Uses the stalk's centroid as the grasp point; for a curved stalk it lies outside the mask.
@Component
@Part(name = "paper", summary = "The centroids of stalk and fruit")
public final class CentroidLocator implements PointLocator {
  @Override
  public Step prepare(Options options) {
    return (pair, _) -> {
      Point keyPoint = pair.fruitMask().centroid();
      return Optional.of(new Grip(pair.stalkMask().centroid(), keyPoint, keyPoint));
    };
  }
}
