package org.lotuspick.examples;

import java.util.Optional;
import java.util.OptionalDouble;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.DepthEstimator;
import org.osgi.service.component.annotations.Component;

/// Use it with `pick --depth NAME`.
@Component
@Part(name = "example", summary = "The fruit's depth, flagged as inferred")
public final class DepthExample implements DepthEstimator {
  @Override
  public Step prepare(Options options) {
    return (_, grip, depthImage) -> {
      double depthMeters = depthImage.metres((int) grip.keyPoint().x(), (int) grip.keyPoint().y());
      return depthMeters == 0
          ? Optional.empty()
          : Optional.of(new Depths(depthMeters, OptionalDouble.of(depthMeters), depthMeters, true));
    };
  }
}
