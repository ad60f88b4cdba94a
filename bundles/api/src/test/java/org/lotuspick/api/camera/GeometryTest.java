package org.lotuspick.api.camera;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.vision.Point;

class GeometryTest {
  private static final List<Double> DISTORTION_COEFFICIENTS =
      List.of(-0.055, 0.065, -0.0007, 0.0005, -0.02);

  /// The expected values are librealsense 2.53.1's, for its pixel (1200, 650).
  @ParameterizedTest
  @CsvSource({
    "None, 0.619826, 0.319869",
    "Inverse Brown Conrady, 0.628106, 0.324628",
    "brown_conrady, 0.628103, 0.324626"
  })
  void matchesLibrealsenseDeprojection(String modelName, double expectedX, double expectedY) {
    Intrinsics intrinsics =
        new Intrinsics(
            1280,
            720,
            918,
            916,
            631,
            357,
            new Distortion(Distortion.DistortionModel.parse(modelName), DISTORTION_COEFFICIENTS));
    Vector3 point = intrinsics.deproject(new Point(1200.5, 650.5), 1);
    assertThat(point.distanceTo(new Vector3(expectedX, expectedY, 1))).isLessThan(1e-6);
    assertThat(intrinsics.project(point).distanceTo(new Point(1200.5, 650.5))).isLessThan(1e-6);
  }

  @Test
  void rejectsUnknownDistortionModel() {
    assertThatThrownBy(() -> Distortion.DistortionModel.parse("rational"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("kannala-brandt4");
  }

  @Test
  void rotatesRightHanded() {
    Pose pose =
        new Pose(new Vector3(1, 2, 3), Rotation.fromAxisAngle(new Vector3(0, 0, 5), Math.PI / 2));
    assertThat(pose.apply(new Vector3(1, 0, 0)).distanceTo(new Vector3(1, 3, 3))).isLessThan(1e-12);
  }

  @Property(tries = 200, seed = "1")
  void composesInvertsAndReconstructsPosesFromAxes(@ForAll long seed) {
    Random random = new Random(seed);
    Pose firstPose = createRandomPose(random);
    Pose secondPose = createRandomPose(random);
    Vector3 point = createRandomVector(random);
    assertThat(
            firstPose
                .times(secondPose)
                .apply(point)
                .distanceTo(firstPose.apply(secondPose.apply(point))))
        .isLessThan(1e-9);
    assertThat(firstPose.inverse().apply(firstPose.apply(point)).distanceTo(point))
        .isLessThan(1e-9);
    Rotation rotation = firstPose.orientation();
    Rotation reconstructedRotation =
        Rotation.fromAxes(
            rotation.apply(new Vector3(1, 0, 0)),
            rotation.apply(new Vector3(0, 1, 0)),
            rotation.apply(new Vector3(0, 0, 1)));
    assertThat(reconstructedRotation.inverse().times(rotation).computeAngle()).isLessThan(1e-9);
  }

  private static Pose createRandomPose(Random random) {
    return new Pose(
        createRandomVector(random),
        Rotation.fromAxisAngle(createRandomVector(random), random.nextDouble(7)));
  }

  private static Vector3 createRandomVector(Random random) {
    return new Vector3(random.nextGaussian(), random.nextGaussian(), random.nextGaussian());
  }
}
