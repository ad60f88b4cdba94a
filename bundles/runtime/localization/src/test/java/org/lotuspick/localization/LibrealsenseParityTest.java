package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.bytedeco.librealsense2.global.realsense2.rs2_deproject_pixel_to_point;
import static org.bytedeco.librealsense2.global.realsense2.rs2_project_point_to_pixel;

import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.librealsense2.rs2_intrinsics;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Point;

/// These two librealsense functions need no context, so they access no device.
class LibrealsenseParityTest {
  @ParameterizedTest
  @CsvSource({
    "NONE, 0",
    "MODIFIED_BROWN_CONRADY, 1",
    "INVERSE_BROWN_CONRADY, 2",
    "FTHETA, 3",
    "BROWN_CONRADY, 4",
    "KANNALA_BRANDT4, 5"
  })
  void matchesLibrealsenseForEveryDistortionModel(
      Distortion.DistortionModel model, int nativeModelId) {
    List<Double> coefficients =
        switch (model) {
          case FTHETA -> List.of(0.92, 0.0, 0.0, 0.0, 0.0);
          case KANNALA_BRANDT4 -> List.of(-0.007, 0.044, -0.041, 0.007, 0.0);
          default -> List.of(-0.055, 0.065, -0.0007, 0.0005, -0.02);
        };
    Intrinsics intrinsics =
        new Intrinsics(1280, 720, 918, 916, 631, 357, new Distortion(model, coefficients));
    try (rs2_intrinsics nativeIntrinsics = new rs2_intrinsics()) {
      nativeIntrinsics
          .width(1280)
          .height(720)
          .fx(918)
          .fy(916)
          .ppx(631)
          .ppy(357)
          .model(nativeModelId);
      IntStream.range(0, 5)
          .forEach(i -> nativeIntrinsics.coeffs(i, coefficients.get(i).floatValue()));
      for (float x : new float[] {0, 300, 631, 1000, 1279}) {
        for (float y : new float[] {0, 357, 719}) {
          Vector3 point = intrinsics.deproject(new Point(x + 0.5, y + 0.5), 2);
          float[] expected = new float[3];
          // librealsense cannot deproject the modified model; the projection below covers it.
          if (model != Distortion.DistortionModel.MODIFIED_BROWN_CONRADY) {
            rs2_deproject_pixel_to_point(expected, nativeIntrinsics, new float[] {x, y}, 2);
            assertThat(point.distanceTo(new Vector3(expected[0], expected[1], expected[2])))
                .isLessThan(1e-5);
          }
          rs2_project_point_to_pixel(
              expected, nativeIntrinsics, new float[] {(float) point.x(), (float) point.y(), 2});
          Point pixel = new Point(expected[0] + 0.5, expected[1] + 0.5);
          assertThat(intrinsics.project(point).distanceTo(pixel)).isLessThan(0.01);
          if (model != Distortion.DistortionModel.FTHETA) {
            assertThat(pixel.distanceTo(new Point(x + 0.5, y + 0.5))).isLessThan(0.01);
          }
        }
      }
    }
  }
}
