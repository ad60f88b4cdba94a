package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.lotuspick.localization.SyntheticScene.createDiscMask;
import static org.lotuspick.localization.SyntheticScene.createPolylineMask;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Grip;
import org.lotuspick.api.pick.Pair;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.support.pick.TargetJson;
import org.lotuspick.testkit.TestParts;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// At 0.6 m one pixel of a [SyntheticScene] is one millimeter.
class TargetValidatorTest {
  private static final Mask POD_MASK = createDiscMask(320, 100, 40);
  private static final Mask STALK_MASK = createPolylineMask(320, 140, 320, 300);

  private final SyntheticScene scene = new SyntheticScene();
  private final TestParts registry = TestParts.fromClassPath();

  @ParameterizedTest
  @CsvSource({
    // grasp row, depth, reason
    "170, 0.62,",
    "170, 0.66, DEPTH_DISCONTINUITY",
    "170, 0.57, DEPTH_DISCONTINUITY",
    "170, 1.2, FAR_FROM_FRUIT",
    "170, -0.62, FAR_FROM_FRUIT",
    "170, NaN, NO_STALK_DEPTH",
    "295, 0.62, FAR_FROM_FRUIT",
    "120, 0.62, INSIDE_FRUIT"
  })
  void validatesPositionFromAnyPlugin(double row, double z, Reason expected) {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("stalk", STALK_MASK, 0.616);
    Target target = localizeWithStubPlugin(new Point(320, row), z);
    assertThat(target.reason()).isEqualTo(expected);
    assertThat(target.placement() == null).isEqualTo(expected != null);
  }

  @Test
  void rejectsPointOffStalkMaskAtStalkDepth() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("stalk", STALK_MASK, 0.616);
    assertThat(localizeWithStubPlugin(new Point(345, 170), 0.62).reason())
        .isEqualTo(Reason.DEPTH_DISCONTINUITY);
  }

  @Test
  void rejectsPositionInsideFruitOfUnselectedClass() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("stalk", STALK_MASK, 0.616);
    scene.addInstance("green", createDiscMask(335, 195, 30), 0.616);
    assertThat(localizeWithStubPlugin(new Point(320, 190), 0.62).reason())
        .isEqualTo(Reason.INSIDE_FRUIT);
  }

  @Test
  void acceptsStalkInFrontOfAnotherFruit() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("green", createDiscMask(335, 195, 40), 0.72);
    scene.addInstance("stalk", STALK_MASK, 0.616);
    assertThat(localizeWithStubPlugin(new Point(320, 190), 0.62).findMeasuredPose()).isPresent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"robust", "paper"})
  void rejectsFalsePositiveStalkOnDistantFruit(String strategyName) {
    scene.addInstance("pod", createDiscMask(80, 100, 20), 0.6);
    scene.addInstance("green", createDiscMask(500, 100, 60), 0.62);
    scene.addInstance("stalk", createDiscMask(500, 100, 55), 0.62);
    registry.addPart(
        Pairing.class,
        strategyName,
        _ -> (fruits, stalks, _) -> List.of(new Pair(fruits.getFirst(), stalks.getFirst())));
    Target target = getOnlyTarget(localizeTargets(Map.of("use", strategyName)));
    assertThat(target.placement()).isNull();
    assertThat(target.reason()).isEqualTo(Reason.FAR_FROM_FRUIT);
  }

  @Test
  void validatesPaperStrategyExceptAsBaseline() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("stalk", STALK_MASK, 2.5);
    assertThat(getOnlyTarget(scene.localizeTargets("paper")).placement()).isNull();
    Picks baselinePicks =
        TargetLocalizer.createWithoutValidation(registry)
            .localizeTargets(
                scene.toFrame(),
                scene.instances,
                SyntheticScene.POD_CLASSES,
                LocalizationStrategy.fromName(registry, "paper"));
    assertThat(getOnlyTarget(baselinePicks).findMeasuredPose().orElseThrow().position().z())
        .isEqualTo(2.5);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.605, 0.616, 0.63})
  void ignoresDepthOfOccluderInFrontOfStalk(double stalkDepth) {
    for (int degrees = 0; degrees <= 90; degrees += 15) {
      for (double clearance : new double[] {0.05, 0.065, 0.08}) {
        SyntheticScene occludedScene = new SyntheticScene();
        occludedScene.addInstance("stalk", STALK_MASK, stalkDepth);
        double sin = Math.sin(Math.toRadians(degrees));
        double cos = Math.cos(Math.toRadians(degrees));
        occludedScene.fillDepth(
            Mask.fromPredicate(
                0, 0, 640, 480, (x, y) -> Math.abs((x - 320) * cos + (y - 170) * sin) <= 12),
            stalkDepth - clearance);
        occludedScene.addInstance("pod", POD_MASK, 0.6);
        GraspPose graspPose = getOnlyTarget(occludedScene.localizeTargets("robust")).placement();
        if (!graspPose.inferred()) {
          assertThat(graspPose.position().z())
              .as("%d degrees, %s m in front", degrees, clearance)
              .isCloseTo(stalkDepth + 0.004, within(0.003));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"robust, 20", "robust, 40", "robust, 50", "paper, 20", "paper, 40"})
  void rejectsStalk60MillimetersBehindFruit(String strategyName, int radius) {
    scene.addInstance("stalk", createPolylineMask(320, 100 + radius, 320, 230), 0.66);
    scene.addInstance("pod", createDiscMask(320, 100, radius), 0.6);
    assertThat(scene.localizeTargets(strategyName).targets())
        .noneMatch(target -> target.findMeasuredPose().isPresent());
  }

  @Test
  void requiresHighConfidenceForMergedStalkMask() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.fillDepth(STALK_MASK, 0.616);
    Mask otherStalkMask = createPolylineMask(345, 140, 345, 330);
    scene.fillDepth(otherStalkMask, 0.73);
    Mask mergedMask = Mask.computeUnion(List.of(STALK_MASK, otherStalkMask));
    scene.instances.add(new Instance("stalk", 0.4, mergedMask.computeBounds(), mergedMask));
    assertThat(localizeWithStubPlugin(new Point(320, 170), 0.62).reason())
        .isEqualTo(Reason.AMBIGUOUS_STALK);
    scene.instances.set(1, new Instance("stalk", 0.4, STALK_MASK.computeBounds(), STALK_MASK));
    assertThat(localizeWithStubPlugin(new Point(320, 170), 0.62).findMeasuredPose()).isPresent();
  }

  @Test
  void appliesMinimumDepthOnlyWhenConfigured() {
    scene.addInstance("pod", createDiscMask(320, 240, 66), 0.2);
    scene.addInstance("stalk", createPolylineMask(320, 174, 320, 40), 0.2);
    Vector3 position =
        getOnlyTarget(scene.localizeTargets("robust")).findMeasuredPose().orElseThrow().position();
    assertThat(position.distanceTo(new Vector3(0, -0.052, 0.201))).isLessThan(0.001);
    for (String strategyName : List.of("robust", "paper")) {
      Picks picks = localizeTargets(Map.of("use", strategyName, "depth", Map.of("nearest", 0.3)));
      assertThat(getOnlyTarget(picks).reason()).isEqualTo(Reason.OUT_OF_RANGE);
    }
  }

  @Test
  void increasesDistanceLimitWithGraspDistance() {
    scene.addInstance("pod", POD_MASK, 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 470), 0.616);
    assertThat(
            getOnlyTarget(localizeTargets(Map.of("locator", Map.of("distance", 0.25))))
                .findMeasuredPose())
        .isPresent();
  }

  @Test
  void usesFruitCenterForKeyPositionAndInferredDepth() {
    scene.addSphere("pod", new Vector3(0, 0.01, 0.1255), 0.0185);
    scene.addInstance("stalk", createPolylineMask(320, 198, 320, 20), 0);
    Target target = getOnlyTarget(scene.localizeTargets("robust"));
    assertThat(target.reason()).isEqualTo(Reason.NO_STALK_DEPTH);
    GraspPose graspPose = target.placement();
    assertThat(graspPose.keyPosition().distanceTo(new Vector3(0, 0.01, 0.1255))).isLessThan(0.001);
    assertThat(graspPose.position().z()).isCloseTo(0.1255, within(0.001));
    assertThat(graspPose.diameter()).isCloseTo(0.037, within(0.001));
  }

  /// Stereo matching dilates a thin stalk in the depth image by up to the window size.
  @ParameterizedTest
  @CsvSource({"0.117, 0.125, 4", "0.125, 0.117, 4", "0.117, 0.125, 25", "0.125, 0.117, 25"})
  void measuresThinStalkAtCloseRange(double startDepth, double endDepth, int halfWidth) {
    for (int y = 180; y < 380; y++) {
      int row = y;
      scene.fillDepth(
          Mask.fromPredicate(320 - halfWidth, row, 320 + halfWidth, row + 1, (_, _) -> true),
          startDepth + (endDepth - startDepth) * (row - 180) / 200);
    }
    scene.addSphere("pod", new Vector3(0, -0.03, 0.1255), 0.0185);
    Mask stalkMask = createPolylineMask(320, 187, 320, 380);
    scene.instances.add(new Instance("stalk", 0.9, stalkMask.computeBounds(), stalkMask));
    assertThat(
            getOnlyTarget(scene.localizeTargets("robust"))
                .findMeasuredPose()
                .orElseThrow()
                .position()
                .z())
        .isBetween(0.117, 0.126);
  }

  @Test
  void serializesCenterAndReasonWithoutStalkClass() {
    scene.addSphere("berry", new Vector3(0.05, 0.02, 0.15), 0.015);
    PickClasses pickClasses = PickClasses.resolve(List.of("berry"), List.of(), null);
    Pose cameraPose = new Pose(new Vector3(1, 0, 0), Rotation.IDENTITY);
    Picks picks =
        new TargetLocalizer(
                registry,
                new HandEyeCalibration(HandEyeCalibration.CameraMount.FIXED, cameraPose, "base"),
                null)
            .localizeTargets(
                scene.toFrame(),
                scene.instances,
                pickClasses,
                LocalizationStrategy.fromName(registry, "robust"));
    JsonNode json = JsonMapper.shared().valueToTree(TargetJson.of(picks));
    assertThat(json.get("baseFrame").asString()).isEqualTo("base");
    assertThat(json.at("/unpaired/0/reason").asString()).isEqualTo("no-stalk");
    assertThat(json.at("/unpaired/0/keyPosition/0").asDouble()).isCloseTo(1.05, within(0.001));
    assertThat(json.at("/unpaired/0/keyPosition/2").asDouble()).isCloseTo(0.15, within(0.001));
    assertThat(json.at("/unpaired/0/diameter").asDouble()).isCloseTo(0.03, within(0.001));
  }

  @Test
  void serializesFruitCenterOfRejectedTarget() {
    scene.addInstance("pod", createDiscMask(320, 240, 8), 3.5);
    scene.addInstance("stalk", createPolylineMask(320, 248, 320, 280), 3.5);
    JsonNode target =
        JsonMapper.shared()
            .valueToTree(TargetJson.of(scene.localizeTargets("robust")))
            .at("/targets/0");
    assertThat(target.get("position").isNull()).isTrue();
    assertThat(target.get("reason").asString()).isEqualTo("out-of-range");
    assertThat(target.at("/keyPosition/2").asDouble()).isCloseTo(3.53, within(0.01));
  }

  private Target localizeWithStubPlugin(Point pixel, double z) {
    Point center = POD_MASK.centroid();
    registry.addPart(
        PointLocator.class, "fixed", _ -> (_, _) -> Optional.of(new Grip(pixel, center, center)));
    registry.addPart(
        DepthEstimator.class,
        "fixed",
        _ ->
            (_, _, _) ->
                Optional.of(new DepthEstimator.Depths(z, OptionalDouble.empty(), z, false)));
    registry.addPart(
        Pairing.class,
        "fixed",
        _ -> (fruits, stalks, _) -> List.of(new Pair(fruits.getFirst(), stalks.getFirst())));
    return getOnlyTarget(localizeTargets(Map.of("use", "fixed")));
  }

  private Picks localizeTargets(Map<String, ?> strategyOptions) {
    return new TargetLocalizer(registry)
        .localizeTargets(
            scene.toFrame(),
            scene.instances,
            SyntheticScene.POD_CLASSES,
            LocalizationStrategy.read(registry, new Options("", strategyOptions)));
  }

  private static Target getOnlyTarget(Picks picks) {
    assertThat(picks.targets()).hasSize(1);
    return picks.targets().getFirst();
  }
}
