package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.testkit.TestParts;

class ScalingTest {
  private static final int CELL_SIZE = 48;
  private static final int COLUMN_COUNT = 40;
  private static final Intrinsics INTRINSICS = new Intrinsics(1920, 1200, 2000, 2000, 959.5, 599.5);

  /// A quadratic step gives a ratio of 50 or more. The margin over 10 allows for CPU contention.
  @ParameterizedTest
  @ValueSource(strings = {"robust", "paper"})
  void scalesLinearlyWithFruitCount(String strategyName) {
    long smallSceneNanos = Long.MAX_VALUE;
    long largeSceneNanos = Long.MAX_VALUE;
    for (int iteration = 0; iteration < 4; iteration++) {
      largeSceneNanos = Math.min(largeSceneNanos, measureCpuNanos(1000, strategyName));
      smallSceneNanos = Math.min(smallSceneNanos, measureCpuNanos(100, strategyName));
    }
    System.out.printf(
        "%s: %.1f ms and %.1f ms%n", strategyName, smallSceneNanos / 1e6, largeSceneNanos / 1e6);
    assertThat((double) largeSceneNanos / smallSceneNanos).isLessThan(20);
  }

  /// Measures the second frame of a stream, which has tracks to match.
  static long measureCpuNanos(int fruitCount, String strategyName) {
    short[] depthValues = new short[INTRINSICS.width() * INTRINSICS.height()];
    List<Instance> instances = new ArrayList<>();
    Mask fruitMask =
        Mask.fromPredicate(0, 0, 32, 24, (x, y) -> Math.hypot(x - 15.5, y - 11.5) < 10);
    Mask stalkMask = Mask.fromPredicate(14, 22, 17, 46, (_, _) -> true);
    for (int i = 0; i < 2 * fruitCount; i++) {
      Mask mask =
          (i % 2 == 0 ? fruitMask : stalkMask)
              .translate(i / 2 % COLUMN_COUNT * CELL_SIZE, i / 2 / COLUMN_COUNT * CELL_SIZE);
      mask.forEachRun((y, x1, x2) ->
          Arrays.fill(
              depthValues, y * INTRINSICS.width() + x1, y * INTRINSICS.width() + x2, (short) 2500));
      instances.add(new Instance(i % 2 == 0 ? "pod" : "stalk", 0.9, mask.computeBounds(), mask));
    }
    Image image = Image.filled(INTRINSICS.width(), INTRINSICS.height(), 0);
    Frame frame =
        new Frame(
            "grid",
            image,
            INTRINSICS,
            new DepthImage(INTRINSICS, 0.001, depthValues),
            Instant.EPOCH,
            null,
            null);
    TestParts registry = TestParts.fromClassPath();
    LocalizationStrategy strategy = LocalizationStrategy.fromName(registry, strategyName);
    TargetLocalizer localizer =
        new TargetLocalizer(
            registry,
            new HandEyeCalibration(HandEyeCalibration.CameraMount.FIXED, Pose.IDENTITY),
            null);
    localizer.localizeTargets(frame, instances, SyntheticScene.POD_CLASSES, strategy);
    long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    Picks picks = localizer.localizeTargets(frame, instances, SyntheticScene.POD_CLASSES, strategy);
    long elapsedNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos;
    assertThat(picks.targets())
        .hasSize(fruitCount)
        .allMatch(target -> target.findMeasuredPose().isPresent() && target.id() <= fruitCount);
    return elapsedNanos;
  }
}
