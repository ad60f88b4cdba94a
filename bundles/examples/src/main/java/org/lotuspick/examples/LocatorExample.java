package org.lotuspick.examples;

import java.util.Optional;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.vision.Point;
import org.osgi.service.component.annotations.Component;

/// Use it with `pick --locator NAME`.
@Component
@Part(name = "example", summary = "The center of the stalk's box, if that is on the stalk")
public final class LocatorExample implements PointLocator {
  @Override
  public Step prepare(Options options) {
    return (pair, _) -> {
      Point fruitCentroid = pair.fruitMask().centroid();
      return Optional.of(pair.stalk().box().centre())
          .filter(point -> pair.stalkMask().contains((int) point.x(), (int) point.y()))
          .map(point -> new Grip(point, fruitCentroid, fruitCentroid));
    };
  }
}
