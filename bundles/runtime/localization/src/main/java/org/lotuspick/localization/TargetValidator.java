package org.lotuspick.localization;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.pick.FruitGeometry;
import org.lotuspick.support.pick.StalkTrace;

/// Validates every position before it is output, regardless of the strategy that computed it. An
/// instance is valid for one frame, and uses camera coordinates.
///
/// @param graspDistance the locator's target distance, in meters from the fruit's edge
record TargetValidator(
    FrameGeometry geometry, LocalizationStrategy.WorkingRange workingRange, double graspDistance) {
  /// A grasp point lies within this many radii of its fruit's center, plus twice the grasp
  /// distance, since a stalk may be slanted.
  private static final double MAX_DISTANCE_RADII = 2.5;

  /// In meters. It keeps a mask that merges several fruits from widening the limit.
  private static final double MAX_SIZE_TOLERANCE_METERS = 0.14;

  /// In radii. A fruit is not an exact sphere, so a point beyond this distance may be outside it.
  private static final double INTERIOR_RADII = 0.9;

  /// In radii: the uncertainty of a neighboring fruit's contour.
  private static final double MASK_MARGIN_RADII = 0.05;

  /// By how much a stalk's confidence must exceed its ambiguity.
  private static final double CONFIDENCE_MARGIN = 0.12;

  /// A stalk's mean width up to which it adds no ambiguity, in fruit radii.
  private static final double NOMINAL_WIDTH_RADII = 0.2;

  /// The ratio of a fruit's equivalent radius to its half extent from which it adds no ambiguity.
  private static final double NOMINAL_ROUNDNESS = 0.75;

  /// Caps each shape penalty, so confident detections of thick stalks or elongated fruit pass.
  private static final double MAX_SHAPE_PENALTY = 0.25;

  TargetValidator {
    graspDistance = Math.max(graspDistance, PointLocator.DEFAULT_GRASP_DISTANCE);
  }

  /// The reason for rejecting `graspPose`; empty if it is valid.
  Optional<Reason> findViolation(Pair pair, Point pixel, GraspPose graspPose) {
    FruitGeometry fruit = geometry.getFruitGeometry(pair.fruit()).orElse(null);
    if (fruit == null) {
      return Optional.of(Reason.NO_FRUIT_DEPTH);
    }
    Vector3 position = graspPose.position();
    double maxDistance =
        Math.min(MAX_SIZE_TOLERANCE_METERS, MAX_DISTANCE_RADII * fruit.halfExtent())
            + 2 * graspDistance;
    // Negated, so that NaN fails.
    if (!(position.distanceTo(fruit.sphere().center()) <= maxDistance)) {
      return Optional.of(
          workingRange.contains(fruit.surfaceDepth())
              ? Reason.FAR_FROM_FRUIT
              : Reason.OUT_OF_RANGE);
    }
    if (!workingRange.contains(position.z())) {
      return Optional.of(Reason.OUT_OF_RANGE);
    }
    for (Instance nearbyFruit :
        geometry.findFruitsNear(fruit.getNeighborhood(pixel, MASK_MARGIN_RADII))) {
      Mask mask = requireNonNull(nearbyFruit.mask());
      boolean isOnMask =
          nearbyFruit.equals(pair.fruit())
              ? mask.contains((int) pixel.x(), (int) pixel.y())
              : fruit.isNear(mask, pixel, MASK_MARGIN_RADII);
      if (isInsideFruit(nearbyFruit, isOnMask, position)) {
        return Optional.of(Reason.INSIDE_FRUIT);
      }
    }
    if (graspPose.inferred()) {
      return Optional.empty();
    }
    StalkTrace trace =
        new StalkTrace(pair.stalkMask(), fruit, geometry.getDepth(), pixel, position.z());
    if (!trace.isContinuous()) {
      return Optional.of(Reason.DEPTH_DISCONTINUITY);
    }
    return computeAmbiguity(pair.stalkMask(), fruit, trace) + CONFIDENCE_MARGIN
            > pair.stalk().score()
        ? Optional.of(Reason.AMBIGUOUS_STALK)
        : Optional.empty();
  }

  /// The evidence, in confidence units, that `stalkMask` is not a single stalk of `fruit`: depth
  /// outliers, an excessive width, and a mostly occluded fruit. The weights were fitted on
  /// simulated scenes.
  private static double computeAmbiguity(Mask stalkMask, FruitGeometry fruit, StalkTrace trace) {
    Box bounds = stalkMask.computeBounds();
    double width =
        stalkMask.computeArea() / Math.hypot(bounds.width(), bounds.height()) * fruit.pixelSize();
    double excessWidth =
        Math.clamp(width / fruit.halfExtent() - NOMINAL_WIDTH_RADII, 0, MAX_SHAPE_PENALTY);
    double roundnessPenalty =
        Math.clamp(
            NOMINAL_ROUNDNESS - fruit.sphere().radius() / fruit.halfExtent(), 0, MAX_SHAPE_PENALTY);
    return trace.getOutlierFraction() + 2 * (excessWidth + roundnessPenalty);
  }

  /// If `isOnMask`, `position` is outside only if it is 1.5 radii in front of the center.
  private boolean isInsideFruit(Instance instance, boolean isOnMask, Vector3 position) {
    return geometry
        .getFruitGeometry(instance)
        .map(FruitGeometry::sphere)
        .map(sphere ->
            isOnMask
                ? position.z() > sphere.center().z() - 1.5 * sphere.radius()
                : position.distanceTo(sphere.center()) < INTERIOR_RADII * sphere.radius())
        .orElse(isOnMask);
  }
}
