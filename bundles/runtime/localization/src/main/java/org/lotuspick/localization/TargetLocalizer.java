package org.lotuspick.localization;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.pick.Sphere;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Instance;

/// Computes the targets in the frames of one stream, and tracks their IDs across frames. The pick
/// classes and the strategy may change between frames. Not thread-safe.
public final class TargetLocalizer {
  private final PluginRegistry registry;
  private final @Nullable HandEyeCalibration calibration;
  private final @Nullable PoseStream flangePoses;
  private final boolean validationEnabled;
  private final DepthAlignment alignment = new DepthAlignment();
  private final TargetTracker tracker = new TargetTracker();
  private final GraspStabilizer graspStabilizer = new GraspStabilizer();

  /// Creates a localizer whose targets are in the camera frame.
  public TargetLocalizer(PluginRegistry registry) {
    this(registry, null, null);
  }

  /// @param calibration transforms targets to the base frame
  /// @param flangePoses overrides the flange poses stored in the frames
  public TargetLocalizer(
      PluginRegistry registry,
      @Nullable HandEyeCalibration calibration,
      @Nullable PoseStream flangePoses) {
    this(registry, calibration, flangePoses, true);
  }

  private TargetLocalizer(
      PluginRegistry registry,
      @Nullable HandEyeCalibration calibration,
      @Nullable PoseStream flangePoses,
      boolean validationEnabled) {
    this.validationEnabled = validationEnabled;
    this.registry = registry;
    this.calibration = calibration;
    this.flangePoses = flangePoses;
  }

  /// Creates a localizer that rejects no position, for evaluating a baseline as published.
  public static TargetLocalizer createWithoutValidation(PluginRegistry registry) {
    return new TargetLocalizer(registry, null, null, false);
  }

  /// Computes the targets from `instances`. The strategy's parts are leased for this call only.
  ///
  /// @throws UnknownPoseException if targets cannot be transformed to the base frame
  /// @throws org.lotuspick.api.part.PluginNotFoundException if a step is not installed
  public Picks localizeTargets(
      Frame frame,
      List<Instance> instances,
      PickClasses pickClasses,
      LocalizationStrategy strategy) {
    Pose cameraPose = calibration == null ? Pose.IDENTITY : getCameraPoseInBase(frame, calibration);
    Picks.Space referenceFrame = calibration == null ? Picks.Space.CAMERA : Picks.Space.BASE;
    List<Instance> maskedInstances =
        instances.stream()
            .filter(instance -> instance.mask() != null && !instance.mask().isEmpty())
            .toList();
    List<Instance> stalks = maskedInstances.stream().filter(pickClasses::isStalk).toList();
    // Unselected fruit classes are paired too, or their stalks would be assigned to neighbors.
    List<Instance> fruits =
        maskedInstances.stream().filter(instance -> !pickClasses.isStalk(instance)).toList();
    DepthImage depthImage =
        frame.depth() == null
            ? null
            : alignment.align(frame.depth(), requireNonNull(frame.camera()));
    FrameGeometry geometry =
        depthImage == null ? null : new FrameGeometry(depthImage, cameraPose, fruits);
    try (var pairingLease = registry.acquireLease(Pairing.class, strategy.pairing().name());
        var locatorLease = registry.acquireLease(PointLocator.class, strategy.locator().name());
        var estimatorLease =
            registry.acquireLease(DepthEstimator.class, strategy.depthEstimator().name())) {
      List<Pair> pairs =
          pairingLease
              .part()
              .prepare(strategy.pairing().options())
              .pair(fruits, stalks, depthImage);
      PointLocator.Step locatorStep = locatorLease.part().prepare(strategy.locator().options());
      GraspPoseEstimator poseEstimator =
          geometry == null
              ? null
              : new GraspPoseEstimator(
                  estimatorLease.part().prepare(strategy.depthEstimator().options()),
                  geometry,
                  validationEnabled
                      ? new TargetValidator(
                          geometry, strategy.workingRange(), locatorStep.getGraspDistance())
                      : null);
      List<Target> untrackedTargets = new ArrayList<>();
      for (Pair pair : pairs) {
        Grip grip =
            pickClasses.isPickable(pair.fruit())
                ? locatorStep.locate(pair, depthImage).orElse(null)
                : null;
        if (grip != null) {
          untrackedTargets.add(
              poseEstimator == null
                  ? new Target(0, pair, grip, null, Reason.NO_DEPTH)
                  : poseEstimator.estimateTarget(0, pair, grip));
        }
      }
      untrackedTargets.sort(Comparator.comparingDouble(Target::computeConfidence).reversed());
      List<Target> targets =
          tracker.assignIds(untrackedTargets, frame.time(), referenceFrame, geometry);
      Instant time = frame.time();
      if (referenceFrame == Picks.Space.BASE && poseEstimator != null && time != null) {
        targets =
            targets.stream()
                .map(target -> graspStabilizer.stabilizeTarget(target, time, poseEstimator))
                .toList();
      }
      List<Instance> unpairedInstances =
          findUnpairedInstances(instances, pickClasses, pairs, targets);
      return new Picks(
          frame.name(),
          frame.colour().width(),
          frame.colour().height(),
          frame.time(),
          referenceFrame,
          calibration == null ? null : getBaseFrame(frame, calibration),
          targets,
          unpairedInstances,
          geometry == null ? Map.of() : getSpheres(fruits, pickClasses, geometry),
          getUnpairedReasons(unpairedInstances, pickClasses, pairs));
    }
  }

  private static Map<Instance, Sphere> getSpheres(
      List<Instance> fruits, PickClasses pickClasses, FrameGeometry geometry) {
    Map<Instance, Sphere> spheres = new LinkedHashMap<>();
    for (Instance fruit : fruits) {
      if (pickClasses.isPickable(fruit)) {
        geometry
            .getFruitGeometry(fruit)
            .ifPresent(shape ->
                spheres.put(fruit, shape.sphere().toParentFrame(geometry.getCameraPose())));
      }
    }
    return spheres;
  }

  private static Map<Instance, Reason> getUnpairedReasons(
      List<Instance> unpairedInstances, PickClasses pickClasses, List<Pair> pairs) {
    Set<Instance> pairedFruits = pairs.stream().map(Pair::fruit).collect(Collectors.toSet());
    Map<Instance, Reason> reasons = new LinkedHashMap<>();
    unpairedInstances.stream()
        .filter(pickClasses::isPickable)
        .forEach(fruit ->
            reasons.put(
                fruit, pairedFruits.contains(fruit) ? Reason.NO_GRASP_POINT : Reason.NO_STALK));
    return reasons;
  }

  /// The base frame's name, from the calibration or the flange poses.
  private @Nullable String getBaseFrame(Frame frame, HandEyeCalibration handEye) {
    if (handEye.mount() == HandEyeCalibration.CameraMount.FIXED) {
      return handEye.baseFrame();
    }
    return SourceFactory.reconcileBaseFrame(
        handEye, flangePoses == null ? frame.baseFrame() : flangePoses.baseFrame().orElse(null));
  }

  /// The stalks and pickable fruits that belong neither to a target nor to an unselected fruit.
  private static List<Instance> findUnpairedInstances(
      List<Instance> instances, PickClasses pickClasses, List<Pair> pairs, List<Target> targets) {
    Set<Instance> pairedInstances = Collections.newSetFromMap(new IdentityHashMap<>());
    Stream.concat(
            targets.stream().map(Target::pair),
            pairs.stream().filter(pair -> !pickClasses.isPickable(pair.fruit())))
        .forEach(pair -> pairedInstances.addAll(List.of(pair.fruit(), pair.stalk())));
    return instances.stream()
        .filter(instance ->
            !pairedInstances.contains(instance)
                && (pickClasses.isPickable(instance) || pickClasses.isStalk(instance)))
        .toList();
  }

  private Pose getCameraPoseInBase(Frame frame, HandEyeCalibration handEye) {
    Pose flangePose = frame.armPose();
    if (flangePoses != null && handEye.mount() == HandEyeCalibration.CameraMount.ARM) {
      flangePose = Optional.ofNullable(frame.time()).flatMap(flangePoses::at).orElse(null);
    }
    return handEye
        .computeCameraInBase(flangePose)
        .orElseThrow(() -> new UnknownPoseException(frame));
  }
}
