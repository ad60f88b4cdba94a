package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.lotuspick.localization.SyntheticScene.createDiscMask;
import static org.lotuspick.localization.SyntheticScene.createPolylineMask;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.pick.GraspPose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.api.vision.Point;
import org.lotuspick.testkit.TestParts;

/// At 0.6 m one pixel of a [SyntheticScene] is one millimeter.
class LocalizationStrategyTest {
  private final SyntheticScene scene = new SyntheticScene();

  @Test
  void locatesGraspPointOnStalkAxis30MillimetersFromFruit() {
    scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 300), 0.616);
    Target target = getOnlyTarget(scene.localizeTargets("robust"));
    assertThat(target.grip().pickingPoint().distanceTo(new Point(320, 170))).isLessThan(1.5);
    GraspPose graspPose = target.findMeasuredPose().orElseThrow();
    assertThat(graspPose.position().distanceTo(new Vector3(0, -0.0723, 0.62))).isLessThan(0.002);
    assertThat(graspPose.diameter()).isCloseTo(0.084, within(0.002));
    assertThat(graspPose.direction().y()).isLessThan(-0.99);
    Rotation gripperOrientation = graspPose.approach().orientation();
    assertThat(gripperOrientation.apply(new Vector3(1, 0, 0)).distanceTo(graspPose.direction()))
        .isLessThan(1e-9);
    assertThat(gripperOrientation.apply(new Vector3(0, 0, 1)).z()).isGreaterThan(0.99);
  }

  @Test
  void locatesGraspPointOnCurvedStalkWhoseCentroidIsOffMask() {
    scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    Mask stalkMask =
        scene.addInstance("stalk", createPolylineMask(320, 140, 320, 230, 420, 260), 0.616).mask();
    Point centroid = getOnlyTarget(scene.localizeTargets("paper")).grip().pickingPoint();
    assertThat(centroid).isEqualTo(stalkMask.centroid());
    assertThat(stalkMask.contains((int) centroid.x(), (int) centroid.y())).isFalse();
    assertThat(
            getOnlyTarget(scene.localizeTargets("robust"))
                .grip()
                .pickingPoint()
                .distanceTo(new Point(320, 170)))
        .isLessThan(1.5);
  }

  @Test
  void pairsStalkWithFruitAtEndpointInsteadOfNearest() {
    Instance attachedFruit = scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    Instance nearestFruit = scene.addInstance("pod", createDiscMask(375, 230, 40), 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 320), 0.616);
    assertThat(getOnlyTarget(scene.localizeTargets("paper")).pair().fruit())
        .isEqualTo(nearestFruit);
    Picks robustPicks = scene.localizeTargets("robust");
    assertThat(getOnlyTarget(robustPicks).pair().fruit()).isEqualTo(attachedFruit);
    assertThat(robustPicks.unpaired()).containsExactly(nearestFruit);
  }

  @Test
  void pairsStalkWithFruitOfUnselectedClass() {
    scene.addInstance("green", createDiscMask(320, 100, 40), 0.6);
    scene.addInstance("pod", createDiscMask(365, 110, 30), 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 300), 0.616);
    assertThat(scene.localizeTargets("robust").targets()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 4, 0.7})
  void infersMissingStalkDepthFromFruitAndFlagsIt(double stalkDepth) {
    scene.fillDepth(createDiscMask(320, 240, 230), stalkDepth);
    scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 300), stalkDepth);
    Target target = getOnlyTarget(scene.localizeTargets("robust"));
    assertThat(target.placement().inferred()).isTrue();
    assertThat(target.placement().position().z())
        .isEqualTo(target.placement().keyPosition().z())
        .isCloseTo(0.63, within(0.001));
    assertThat(target.findMeasuredPose()).isEmpty();
  }

  @Test
  void interpolatesDepthAcrossBackgroundSamples() {
    scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 300), 0.616);
    scene.fillDepth(createPolylineMask(320, 155, 320, 190), 4);
    assertThat(
            getOnlyTarget(scene.localizeTargets("robust"))
                .findMeasuredPose()
                .orElseThrow()
                .position()
                .z())
        .isCloseTo(0.62, within(0.002));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 3.5})
  void omitsPositionForMissingOrOutOfRangeDepth(double depthMeters) {
    scene.addInstance("pod", createDiscMask(320, 100, 40), depthMeters);
    scene.addInstance("stalk", createPolylineMask(320, 140, 320, 300), depthMeters);
    assertThat(getOnlyTarget(scene.localizeTargets("robust")).placement()).isNull();
  }

  @Test
  void returnsOneTargetForDuplicateFragmentedAndEmptyMasks() {
    scene.addInstance("pod", createDiscMask(320, 100, 40), 0.6);
    scene.addInstance("pod", createDiscMask(322, 101, 38), 0.6);
    scene.addInstance("pod", createDiscMask(0, 0, 0), 0.6);
    scene.addInstance(
        "stalk",
        Mask.computeUnion(
            List.of(
                createPolylineMask(320, 120, 320, 150),
                createPolylineMask(320, 185, 320, 300),
                createDiscMask(390, 150, 4))),
        0.616);
    scene.addInstance("stalk", createPolylineMask(321, 190, 321, 280), 0.616);
    scene.addInstance("stalk", createDiscMask(0, 0, 0), 0.6);
    scene.instances.add(new Instance("stalk", 1, new Box(0, 0, 9, 9), null));
    Point point = getOnlyTarget(scene.localizeTargets("robust")).grip().pickingPoint();
    assertThat(point.x()).isCloseTo(320, within(1.0));
    assertThat(point.y()).isBetween(185.0, 200.0);
  }

  @Property(tries = 60, seed = "1")
  void returnsFinitePointsOnStalkForRandomMasks(@ForAll long seed) {
    Random random = new Random(seed);
    SyntheticScene randomScene = new SyntheticScene();
    for (int i = 0; i < 6; i++) {
      int x = random.nextInt(40);
      int y = random.nextInt(40);
      double density = random.nextDouble();
      randomScene.addInstance(
          i % 2 == 0 ? "pod" : "stalk",
          Mask.fromPredicate(
              x,
              y,
              x + random.nextInt(40),
              y + random.nextInt(40),
              (_, _) -> random.nextDouble() < density),
          random.nextDouble(0.55, 0.6));
    }
    for (Target target : randomScene.localizeTargets("robust").targets()) {
      Point point = target.grip().pickingPoint();
      assertThat(target.pair().stalkMask().contains((int) point.x(), (int) point.y())).isTrue();
      target
          .findMeasuredPose()
          .ifPresent(graspPose -> assertThat(graspPose.position().z()).isBetween(0.5, 0.65));
    }
  }

  @Test
  void overridesSingleStepAndRejectsMisspelledNames() {
    TestParts registry = TestParts.fromClassPath();
    assertThat(
            LocalizationStrategy.read(registry, new Options("", Map.of("locator", "paper")))
                .getName())
        .isEqualTo("robust+paper+robust");
    assertThatThrownBy(() -> LocalizationStrategy.fromName(registry, "robsut"))
        .hasMessageContainingAll("strategy named 'robsut'", "paper, robust");
    assertThatThrownBy(() ->
            LocalizationStrategy.read(
                registry, new Options("", Map.of("locator", Map.of("distanc", 1)))))
        .hasMessageContaining("locator.distance");
    assertThat(registry.getOpenLeaseCount()).isZero();
  }

  @Test
  void resolvesDefaultPickClasses() {
    assertThat(PickClasses.resolve(List.of("Stem", "ripe", "green"), List.of(), null))
        .isEqualTo(new PickClasses(Set.of("ripe", "green"), "Stem"));
    assertThatThrownBy(() -> PickClasses.resolve(List.of("a", "stem", "stalk"), List.of(), null))
        .hasMessageContaining("--stalk");
    assertThat(PickClasses.resolve(List.of("a", "b"), List.of(), null).getNotice().orElseThrow())
        .contains("--stalk");
    assertThatThrownBy(() -> PickClasses.resolve(List.of("pod", "stalk"), List.of("stalk"), null))
        .hasMessage("unknown fruit class 'stalk'; choose from pod");
  }

  private static Target getOnlyTarget(Picks picks) {
    assertThat(picks.targets()).hasSize(1);
    return picks.targets().getFirst();
  }
}
