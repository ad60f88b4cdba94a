package org.lotuspick.calibration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.HandEyeCalibration.CameraMount;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Image;

class HandEyeSolutionTest {
  private static final Chessboard BOARD = new Chessboard(9, 6, 0.03);
  private static final Intrinsics INTRINSICS = new Intrinsics(640, 480, 613, 614, 322, 237);
  private static final Pose CAMERA_IN_PARENT_FRAME =
      new Pose(new Vector3(0.04, -0.07, 0.11), Rotation.fromAxisAngle(new Vector3(1, -2, 5), 1.4));
  private static final Pose BOARD_IN_PARENT_FRAME =
      new Pose(new Vector3(0.5, 0.1, 0.05), Rotation.fromAxisAngle(new Vector3(3, 1, 0), 2.8));

  /// Board poses in the camera frame: tilted, and rotated through a full revolution.
  private static final List<Pose> BOARD_POSES = createBoardPoses(new SplittableRandom(5));

  private static List<Pose> createBoardPoses(RandomGenerator random) {
    List<Pose> boardPoses = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      Rotation tilt =
          Rotation.fromAxisAngle(
              new Vector3(Math.cos(2.4 * i), Math.sin(2.4 * i), 0), random.nextDouble(0.3, 0.6));
      Vector3 boardCenter =
          new Vector3(
              random.nextDouble(-0.05, 0.05),
              random.nextDouble(-0.02, 0.02),
              random.nextDouble(0.58, 0.68));
      boardPoses.add(
          new Pose(boardCenter, tilt.times(Rotation.fromAxisAngle(new Vector3(0, 0, 1), 0.5 * i)))
              .times(new Pose(new Vector3(-0.12, -0.075, 0), Rotation.IDENTITY)));
    }
    return boardPoses;
  }

  private static BoardObservation createObservation(
      String imageName, Pose boardPose, CameraMount mount) {
    Pose parentFramePose =
        BOARD_IN_PARENT_FRAME.times(boardPose.inverse()).times(CAMERA_IN_PARENT_FRAME.inverse());
    return new BoardObservation(
        imageName,
        mount == CameraMount.ARM ? parentFramePose : parentFramePose.inverse(),
        boardPose);
  }

  private static List<BoardObservation> createObservations(CameraMount mount) {
    return IntStream.range(0, BOARD_POSES.size())
        .mapToObj(i -> createObservation("image " + i, BOARD_POSES.get(i), mount))
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void recoversCameraPoseFromExactObservations(CameraMount mount) {
    HandEyeSolution result = HandEyeSolution.solve(createObservations(mount), BOARD, mount);
    Pose error = result.calibration().cameraPose().inverse().times(CAMERA_IN_PARENT_FRAME);
    assertThat(error.position().norm()).isLessThan(1e-9);
    assertThat(error.orientation().computeAngle()).isLessThan(1e-9);
    assertThat(result.residual().millimetres()).isLessThan(1e-6);
  }

  @Test
  void detectsWrongMountAndOutlierImageFromResidual() {
    assertThat(
            HandEyeSolution.solve(createObservations(CameraMount.ARM), BOARD, CameraMount.FIXED)
                .residual()
                .millimetres())
        .isGreaterThan(50);
    List<BoardObservation> observations = new ArrayList<>(createObservations(CameraMount.ARM));
    BoardObservation originalObservation = observations.get(3);
    observations.set(
        3,
        new BoardObservation(
            originalObservation.imageName(),
            originalObservation
                .flangePose()
                .times(new Pose(new Vector3(0.03, 0, 0), Rotation.IDENTITY)),
            originalObservation.boardPose()));
    HandEyeSolution.Residual residual =
        HandEyeSolution.solve(observations, BOARD, CameraMount.ARM).residual();
    assertThat(residual.worstPhoto()).isEqualTo("image 3");
    assertThat(residual.worstMillimetres()).isBetween(20.0, 30.0);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.3})
  void rejectsRotationAboutAtMostOneAxis(double angleStep) {
    List<BoardObservation> observations =
        IntStream.range(0, 8)
            .mapToObj(i ->
                new Pose(
                    new Vector3(0.02 * i, 0.01 * i * i, 0.6),
                    Rotation.fromAxisAngle(new Vector3(1, 2, 3), angleStep * i)))
            .map(boardPose -> createObservation("image", boardPose, CameraMount.ARM))
            .toList();
    assertThatThrownBy(() -> HandEyeSolution.solve(observations, BOARD, CameraMount.ARM))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("one axis");
  }

  /// Solves from 15 views centered on the board, with Gaussian noise on the flange position.
  ///
  /// @param lateralScale the scale error of the measured board position in x and y; `depthScale` is
  ///   that in z
  /// @param noiseStdDev of the flange position along each axis, in meters
  private static HandEyeSolution solveWithNoise(
      long seed, double maxDistance, double lateralScale, double depthScale, double noiseStdDev) {
    RandomGenerator random = new SplittableRandom(seed);
    CameraMount mount = seed % 2 == 0 ? CameraMount.ARM : CameraMount.FIXED;
    Pose centerOffset = new Pose(BOARD.getCenter().times(-1), Rotation.IDENTITY);
    List<BoardObservation> observations = new ArrayList<>();
    for (int i = 0; i < 15; i++) {
      Rotation orientation = BOARD_POSES.get(i % BOARD_POSES.size()).orientation();
      Vector3 center =
          new Vector3(
              random.nextGaussian(0, 0.01),
              random.nextGaussian(0, 0.01),
              0.4 + (maxDistance - 0.4) * i / 14);
      Pose flangePose =
          createObservation("", new Pose(center, orientation).times(centerOffset), mount)
              .flangePose();
      Vector3 error =
          new Vector3(random.nextGaussian(), random.nextGaussian(), random.nextGaussian())
              .times(noiseStdDev);
      Vector3 measuredCenter =
          new Vector3(
              center.x() * lateralScale, center.y() * lateralScale, center.z() * depthScale);
      observations.add(
          new BoardObservation(
              "image " + i,
              new Pose(flangePose.position().plus(error), flangePose.orientation()),
              new Pose(measuredCenter, orientation).times(centerOffset)));
    }
    return HandEyeSolution.solve(observations, BOARD, mount);
  }

  @ParameterizedTest
  @CsvSource({"0.92, 0.92", "0.8, 0.8", "1, 1.07", "1, 1"})
  void rejectsUndeterminedScaleAtSingleDistance(double lateralScale, double depthScale) {
    for (int seed = 0; seed < 20; seed++) {
      HandEyeSolution result = solveWithNoise(seed, 0.4, lateralScale, depthScale, 0.0008);
      assertThat(result.residual().millimetres()).isLessThan(5);
      assertThatThrownBy(() -> result.requireAccurate(HandEyeSolution.DEFAULT_TOLERANCE))
          .hasMessageContainingAll("do not determine the scale", "other distances");
    }
  }

  @ParameterizedTest
  @CsvSource({"0.92, 0.92", "1, 1.07"})
  void detectsWrongSquareSizeOrFocalLength(double lateralScale, double depthScale) {
    for (int seed = 0; seed < 20; seed++) {
      HandEyeSolution result = solveWithNoise(seed, 0.7, lateralScale, depthScale, 0.002);
      assertThat(result.scale().factor())
          .isCloseTo(1 / depthScale, within(4 * result.scale().standardError()));
      assertThatThrownBy(() -> result.requireAccurate(HandEyeSolution.DEFAULT_TOLERANCE))
          .hasMessageContainingAll("disagree on the scale", "--square", "fx");
    }
  }

  @ParameterizedTest
  @CsvSource({"0.002, 0.6, 2", "0.0055, 0.8, 6"})
  void acceptsNoisyFlangePoses(double noiseStdDev, double maxDistance, double minResidual) {
    for (int seed = 0; seed < 20; seed++) {
      HandEyeSolution result = solveWithNoise(seed, maxDistance, 1, 1, noiseStdDev);
      assertThat(result.residual().millimetres()).isGreaterThan(minResidual);
      result.requireAccurate(HandEyeSolution.DEFAULT_TOLERANCE);
    }
  }

  @Test
  void rejectsTooFewImagesAndInvalidBoards() {
    assertThat(BOARD.findPose(Image.filled(640, 480, 128), INTRINSICS)).isEmpty();
    assertThatThrownBy(() ->
            HandEyeSolution.solve(
                createObservations(CameraMount.ARM).subList(0, 4), BOARD, CameraMount.ARM))
        .hasMessageContaining("found in 4 images");
    assertThatThrownBy(() -> new Chessboard(8, 6, 0.03))
        .hasMessageContaining("rotationally symmetric");
    assertThatThrownBy(() -> new Chessboard(9, 6, 25)).hasMessageContaining("in meters");
  }
}
