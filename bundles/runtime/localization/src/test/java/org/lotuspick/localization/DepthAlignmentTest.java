package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Point;

class DepthAlignmentTest {
  private static final Intrinsics DEPTH_INTRINSICS = new Intrinsics(640, 480, 385, 385, 320, 240);
  private static final Intrinsics COLOR_INTRINSICS = new Intrinsics(640, 480, 615, 615, 320, 240);

  @Test
  void usesColorIntrinsicsForAlignedDepth() {
    DepthImage alignedDepth =
        new DepthAlignment()
            .align(
                new DepthImage(DEPTH_INTRINSICS, 0.001, createConstantDepth(1000)),
                COLOR_INTRINSICS);
    assertThat(alignedDepth.values()).containsOnly((short) 1000);
    assertThat(
            alignedDepth
                .intrinsics()
                .deproject(new Point(520.5, 240.5), alignedDepth.metres(520, 240))
                .x())
        .isCloseTo(0.325, within(0.0005));
  }

  @Test
  void preservesOnePixelStalkAndShiftsItByParallax() {
    short[] depthValues = createConstantDepth(40_000);
    for (int y = 0; y < 480; y++) {
      depthValues[y * 640 + 320] = 5000;
    }
    Pose depthToColor = new Pose(new Vector3(0.015, 0, 0.001), Rotation.IDENTITY);
    DepthImage alignedDepth =
        new DepthAlignment()
            .align(
                new DepthImage(DEPTH_INTRINSICS, depthToColor, 0.0001, depthValues),
                COLOR_INTRINSICS);
    // 615 * 0.015 / 0.501 is 18.4 pixels.
    for (int y = 0; y < 480; y++) {
      assertThat(alignedDepth.metres(338, y)).isCloseTo(0.501, within(1e-9));
      assertThat(alignedDepth.metres(342, y)).isCloseTo(4.001, within(1e-9));
    }
  }

  /// Higher and lower resolution than the color image, with and without lens distortion.
  @ParameterizedTest
  @CsvSource({"30, 0", "47, 0", "20, 0.1", "100, 0", "140, -0.05"})
  void assignsMinimumCoveringDepthToEachColorPixel(double focalLength, double k1) {
    Intrinsics depthIntrinsics = new Intrinsics(40, 30, focalLength, focalLength, 19.3, 14.6);
    Intrinsics colorIntrinsics =
        new Intrinsics(
            64,
            48,
            100,
            100,
            31.7,
            23.2,
            new Distortion(
                Distortion.DistortionModel.BROWN_CONRADY, List.of(k1, 0.0, 0.0, 0.0, 0.0)));
    Pose depthToColor = new Pose(new Vector3(0.015, 0.002, 0.001), Rotation.IDENTITY);
    var random = new SplittableRandom(7);
    short[] depthValues = new short[40 * 30];
    short[] expected = new short[64 * 48];
    double halfWidth = Math.max(0.5, 50 / focalLength) + 0.05;
    for (int i = 0; i < depthValues.length; i++) {
      depthValues[i] = (short) (random.nextInt(5) == 0 ? 0 : random.nextInt(300, 3000));
      Point depthPixel = new Point(i % 40 + 0.5, Math.floorDiv(i, 40) + 0.5);
      Point colorPixel =
          colorIntrinsics.project(
              depthToColor.apply(depthIntrinsics.deproject(depthPixel, depthValues[i] / 1000.0)));
      for (int pixelIndex = 0; depthValues[i] > 0 && pixelIndex < expected.length; pixelIndex++) {
        if (Math.abs(pixelIndex % 64 + 0.5 - colorPixel.x()) <= halfWidth
            && Math.abs(Math.floorDiv(pixelIndex, 64) + 0.5 - colorPixel.y()) <= halfWidth
            && (expected[pixelIndex] == 0 || depthValues[i] + 1 < expected[pixelIndex])) {
          expected[pixelIndex] = (short) (depthValues[i] + 1);
        }
      }
    }
    assertThat(
            new DepthAlignment()
                .align(
                    new DepthImage(depthIntrinsics, depthToColor, 0.001, depthValues),
                    colorIntrinsics)
                .values())
        .isEqualTo(expected);
  }

  private static short[] createConstantDepth(int depthValue) {
    short[] depthValues = new short[640 * 480];
    Arrays.fill(depthValues, (short) depthValue);
    return depthValues;
  }
}
