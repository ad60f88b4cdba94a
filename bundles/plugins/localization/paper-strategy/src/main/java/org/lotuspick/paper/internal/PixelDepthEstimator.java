package org.lotuspick.paper.internal;

import java.util.OptionalDouble;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.vision.Point;
import org.osgi.service.component.annotations.Component;

/// Uses the depth sample at each point without validation, even if it is background.
@Component
@Part(name = "paper", summary = "The single depth sample at each point")
public final class PixelDepthEstimator implements DepthEstimator {
  @Override
  public Step prepare(Options options) {
    return (_, grip, depthImage) ->
        readDepth(grip.pickingPoint(), depthImage).stream()
            .mapToObj(z -> {
              double headingDepth = readDepth(grip.heading(), depthImage).orElse(z);
              return new Depths(z, readDepth(grip.keyPoint(), depthImage), headingDepth, false);
            })
            .findFirst();
  }

  private static OptionalDouble readDepth(Point point, DepthImage depthImage) {
    double z = depthImage.metres((int) point.x(), (int) point.y());
    return z > 0 ? OptionalDouble.of(z) : OptionalDouble.empty();
  }
}
