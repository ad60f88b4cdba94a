package org.lotuspick.api.camera;

import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.vision.Point;

/// Lens distortion, with librealsense's models and matching its numerical results.
///
/// @param coefficients five values in librealsense's order: k1, k2, p1, p2, k3 for the
///   Brown-Conrady models, k1 to k4 for Kannala-Brandt, the field of view for f-theta
public record Distortion(DistortionModel model, List<Double> coefficients) {
  /// No distortion.
  public static final Distortion NONE =
      new Distortion(DistortionModel.NONE, List.of(0.0, 0.0, 0.0, 0.0, 0.0));

  private static final int ITERATION_COUNT = 10;

  /// The models, in the order of librealsense's `rs2_distortion`.
  public enum DistortionModel {
    NONE,
    MODIFIED_BROWN_CONRADY,
    INVERSE_BROWN_CONRADY,
    /// As in librealsense, distortion and undistortion are not inverses for this model.
    FTHETA,
    /// Also OpenCV's model, and ROS's `plumb_bob`.
    BROWN_CONRADY,
    KANNALA_BRANDT4;

    /// The name used in files, such as `brown-conrady`.
    public String toKey() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /// Returns the model called `name`, ignoring case, spaces, hyphens and underscores.
    public static DistortionModel parse(String name) {
      List<String> keys = Stream.of(values()).map(DistortionModel::toKey).toList();
      return Stream.of(values())
          .filter(model -> stripSeparators(model.name()).equalsIgnoreCase(stripSeparators(name)))
          .findFirst()
          .orElseThrow(() -> BadInputException.unknown("distortion model", name, keys));
    }

    private static String stripSeparators(String name) {
      return name.replaceAll("[-_ ]", "");
    }
  }

  /// Requires five coefficients, and a positive field of view for f-theta.
  public Distortion {
    coefficients = List.copyOf(coefficients);
    if (coefficients.size() != 5) {
      throw new IllegalArgumentException(
          "distortion requires 5 coefficients, not " + coefficients.size());
    }
    if (model == DistortionModel.FTHETA && coefficients.getFirst() <= 0) {
      throw new IllegalArgumentException("the first coefficient of ftheta must be positive");
    }
  }

  /// False for the identity mapping. A D435 reports Brown-Conrady with all coefficients 0.
  public boolean hasDistortion() {
    return switch (model) {
      case NONE -> false;
      case BROWN_CONRADY, MODIFIED_BROWN_CONRADY, INVERSE_BROWN_CONRADY ->
          coefficients.stream().anyMatch(coefficient -> coefficient != 0);
      case FTHETA, KANNALA_BRANDT4 -> true;
    };
  }

  /// Projects the ray through (x, y, 1) to distorted normalized image coordinates.
  Point distort(double x, double y) {
    return switch (model) {
      case NONE -> new Point(x, y);
      case BROWN_CONRADY, MODIFIED_BROWN_CONRADY, INVERSE_BROWN_CONRADY -> {
        double radialFactor = computeRadialFactor(x, y);
        Point tangentialOffset = computeTangentialOffset(x, y, radialFactor);
        yield new Point(
            x * radialFactor + tangentialOffset.x(), y * radialFactor + tangentialOffset.y());
      }
      case FTHETA ->
          mapRadius(
              x, y, r -> Math.atan(2 * r * Math.tan(getCoefficient(0) / 2)) / getCoefficient(0));
      case KANNALA_BRANDT4 -> mapRadius(x, y, r -> computeFisheyeRadius(Math.atan(r)));
    };
  }

  /// Returns x and y, at z = 1, of the ray for the distorted normalized coordinates (x, y).
  Point undistort(double x, double y) {
    return switch (model) {
      case NONE -> new Point(x, y);
      case BROWN_CONRADY, MODIFIED_BROWN_CONRADY, INVERSE_BROWN_CONRADY -> {
        Point ray = new Point(x, y);
        for (int i = 0; i < ITERATION_COUNT; i++) {
          double radialFactor = computeRadialFactor(ray.x(), ray.y());
          Point tangentialOffset = computeTangentialOffset(ray.x(), ray.y(), radialFactor);
          ray =
              new Point(
                  (x - tangentialOffset.x()) / radialFactor,
                  (y - tangentialOffset.y()) / radialFactor);
        }
        yield ray;
      }
      case FTHETA -> {
        double divisor = Math.atan(2 * Math.tan(getCoefficient(0) / 2));
        yield mapRadius(x, y, r -> Math.tan(getCoefficient(0) * r) / divisor);
      }
      case KANNALA_BRANDT4 -> mapRadius(x, y, r -> Math.tan(computeFisheyeAngle(r)));
    };
  }

  private double computeRadialFactor(double x, double y) {
    double r2 = x * x + y * y;
    return 1 + r2 * (getCoefficient(0) + r2 * (getCoefficient(1) + r2 * getCoefficient(4)));
  }

  /// The modified and inverse models apply this term after the radial scaling.
  private Point computeTangentialOffset(double x, double y, double radialFactor) {
    double r2 = x * x + y * y;
    double crossTermFactor =
        model == DistortionModel.BROWN_CONRADY ? 2 : 2 * radialFactor * radialFactor;
    return new Point(
        crossTermFactor * getCoefficient(2) * x * y
            + getCoefficient(3) * (r2 + crossTermFactor * x * x),
        crossTermFactor * getCoefficient(3) * x * y
            + getCoefficient(2) * (r2 + crossTermFactor * y * y));
  }

  private double computeFisheyeRadius(double angle) {
    double a2 = angle * angle;
    double higherTerms = getCoefficient(1) + a2 * (getCoefficient(2) + a2 * getCoefficient(3));
    return angle * (1 + a2 * (getCoefficient(0) + a2 * higherTerms));
  }

  /// Inverts [#computeFisheyeRadius] by Newton's method.
  private double computeFisheyeAngle(double radius) {
    double angle = radius;
    for (int i = 0; i < ITERATION_COUNT; i++) {
      double a2 = angle * angle;
      double highestTerms = 7 * getCoefficient(2) + a2 * 9 * getCoefficient(3);
      double higherTerms = 5 * getCoefficient(1) + a2 * highestTerms;
      double derivative = 1 + a2 * (3 * getCoefficient(0) + a2 * higherTerms);
      angle -= (computeFisheyeRadius(angle) - radius) / derivative;
    }
    return angle;
  }

  private static Point mapRadius(double x, double y, DoubleUnaryOperator radiusFunction) {
    double radius = Math.hypot(x, y);
    double scale = radius == 0 ? 0 : radiusFunction.applyAsDouble(radius) / radius;
    return new Point(x * scale, y * scale);
  }

  private double getCoefficient(int index) {
    return coefficients.get(index);
  }
}
