package org.lotuspick.robust.internal;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.osgi.service.component.annotations.Component;

/// Selects the visible centerline point whose distance from the fruit is closest to `distance`.
@Component
@Part(name = "robust", summary = "On the stalk's centerline, a fixed distance from the fruit")
public final class CenterlineLocator implements PointLocator {
  private static final OptionSpec<Double> DISTANCE =
      OptionSpec.number("distance", 0, 1, "The grasp point's distance from the fruit.")
          .withUnit("m")
          .withDefault(DEFAULT_GRASP_DISTANCE);
  private static final OptionSpec<Double> DIAMETERS =
      OptionSpec.number("diameters", 0, 10, "The same distance for a frame without depth.")
          .withUnit("fruit diameters")
          .withDefault(0.35);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(DISTANCE, DIAMETERS);
  }

  @Override
  public Step prepare(Options options) {
    double distanceMeters = options.get(DISTANCE);
    double distanceDiameters = options.get(DIAMETERS);
    return new Step() {
      @Override
      public Optional<Grip> locate(Pair pair, @Nullable DepthImage depthImage) {
        FruitFeatures fruit = FruitFeatures.of(pair.fruitMask(), depthImage);
        double distancePixels =
            fruit
                .geometry()
                .map(geometry -> distanceMeters / geometry.pixelSize())
                .orElse(distanceDiameters * 2 * fruit.radius());
        return findGrip(pair.stalkMask(), fruit, distancePixels);
      }

      @Override
      public double getGraspDistance() {
        return distanceMeters;
      }
    };
  }

  private static Optional<Grip> findGrip(
      Mask stalkMask, FruitFeatures fruit, double distancePixels) {
    Centerline centerline = Centerline.of(stalkMask).orientFrom(fruit);
    Centerline.Node bestNode = null;
    double minError = Double.POSITIVE_INFINITY;
    for (Centerline.Node node : centerline.nodes()) {
      double clearance = fruit.distanceTo(node.position());
      // Near a component's end the centerline is least accurate and the occluder blocks access.
      double error =
          Math.abs(clearance - distancePixels)
              + 3 * Math.max(0, centerline.width() - node.endDistance());
      if (clearance > 0 && error < minError) {
        minError = error;
        bestNode = node;
      }
    }
    if (bestNode == null) {
      return Optional.empty();
    }
    Point graspPoint = FruitFeatures.findNearestPixel(stalkMask, bestNode.position());
    Point heading =
        centerline
            .getDirection(bestNode.arcLength())
            .map(tangent -> tangent.offsetPoint(graspPoint, 2 * centerline.width(), 0))
            .orElse(fruit.center());
    return Optional.of(new Grip(graspPoint, fruit.center(), heading));
  }
}
