package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.lotuspick.localization.SyntheticScene.createDiscMask;
import static org.lotuspick.localization.SyntheticScene.createPolylineMask;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.testkit.TestParts;

/// Each case runs with and without a calibration. At 0.6 m one pixel is one millimeter.
@ParameterizedClass
@ValueSource(booleans = {true, false})
class TargetTrackerTest {
  private static final TestParts PARTS = TestParts.fromClassPath();

  private final TargetLocalizer localizer;
  private int frameCount;

  TargetTrackerTest(boolean inBaseFrame) {
    localizer =
        new TargetLocalizer(
            PARTS,
            inBaseFrame
                ? new HandEyeCalibration(HandEyeCalibration.CameraMount.FIXED, Pose.IDENTITY)
                : null,
            null);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 46})
  void assignsNewIdAfterPositionWasFreeSpace(int offsetPixels) {
    long originalId = trackFruitAt(300, 50);
    localizeTargets(new SyntheticScene());
    assertThat(trackFruitAt(300 + offsetPixels, 50)).isNotEqualTo(originalId);
  }

  @Test
  void scalesGatingDistanceWithFruitSize() {
    long smallFruitId = trackFruitAt(100, 18);
    assertThat(trackFruitAt(130, 18)).isNotEqualTo(smallFruitId);
    long largeFruitId = trackFruitAt(400, 45);
    assertThat(trackFruitAt(430, 45)).isEqualTo(largeFruitId);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.4, 0.6})
  void keepsIdOfOccludedOrUndetectedFruit(double depthMeters) {
    long id = trackFruitAt(300, 40);
    SyntheticScene occludedScene = new SyntheticScene();
    occludedScene.fillDepth(createDiscMask(300, 100, 40), depthMeters);
    localizeTargets(occludedScene);
    assertThat(trackFruitAt(300, 40)).isEqualTo(id);
  }

  private long trackFruitAt(int x, int radius) {
    SyntheticScene scene = new SyntheticScene();
    scene.addInstance("pod", createDiscMask(x, 100, radius), 0.6);
    scene.addInstance("stalk", createPolylineMask(x, 100 + radius, x, 300), 0.61);
    return localizeTargets(scene).targets().getFirst().id();
  }

  private Picks localizeTargets(SyntheticScene scene) {
    Frame frame = scene.toFrame().withTime(Instant.ofEpochMilli(33L * frameCount++));
    return localizer.localizeTargets(
        frame,
        scene.instances,
        SyntheticScene.POD_CLASSES,
        LocalizationStrategy.fromName(PARTS, "robust"));
  }
}
