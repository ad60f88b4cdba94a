package org.lotuspick.calibration;

import static org.bytedeco.opencv.global.opencv_calib3d.CALIB_HAND_EYE_PARK;
import static org.bytedeco.opencv.global.opencv_calib3d.calibrateHandEye;
import static org.bytedeco.opencv.global.opencv_core.CV_64FC1;
import static org.bytedeco.opencv.global.opencv_core.SVDecomp;
import static org.bytedeco.opencv.global.opencv_core.add;
import static org.lotuspick.imaging.MatConversions.callInPointerScope;

import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.MatVector;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;

/// A hand-eye calibration and its fit errors.
public record HandEyeSolution(HandEyeCalibration calibration, Residual residual, BoardScale scale) {
  /// In meters. Real arms have residuals of 3 to 10 mm, and a wrong mount one of 50 or more.
  public static final double DEFAULT_TOLERANCE = 0.012;

  private static final int MIN_IMAGE_COUNT = 5;

  /// The minimum angle by which the flange must tilt its least rotated axis. Below it the camera's
  /// translation along that axis is unobservable, however small the residual.
  private static final double MIN_ROTATION_DEGREES = 5;

  /// The deviation of each image's board corner positions from their mean over all images. The
  /// board is rigid in its parent frame, so a perfect calibration gives 0.
  ///
  /// @param millimetres the root mean square over all corners and images
  public record Residual(
      int photos, double millimetres, String worstPhoto, double worstMillimetres) {}

  /// For eye-in-hand the board is stationary; for eye-to-hand it is mounted on the flange.
  ///
  /// @throws BadInputException if `observations` do not determine the camera's pose
  public static HandEyeSolution solve(
      List<BoardObservation> observations, Chessboard board, HandEyeCalibration.CameraMount mount) {
    if (observations.size() < MIN_IMAGE_COUNT) {
      throw new BadInputException(
          "the whole board of %d x %d inner corners was found in %d images; calibration requires %d or more"
              .formatted(
                  board.columnCount(), board.rowCount(), observations.size(), MIN_IMAGE_COUNT));
    }
    // Each transforms from the camera's parent frame to the board's parent frame.
    List<Pose> parentFramePoses =
        observations.stream()
            .map(BoardObservation::flangePose)
            .map(pose -> mount == HandEyeCalibration.CameraMount.ARM ? pose : pose.inverse())
            .toList();
    double rotationDegrees =
        callInPointerScope(() -> computeMinAxisRotationDegrees(parentFramePoses));
    if (rotationDegrees < MIN_ROTATION_DEGREES) {
      throw new BadInputException(
          "the flange rotates about one axis at most (%.1f degrees about any other, %.0f required); add images with rotations about other axes"
              .formatted(rotationDegrees, MIN_ROTATION_DEGREES));
    }
    List<Pose> cameraBoardPoses = observations.stream().map(BoardObservation::boardPose).toList();
    Pose cameraPose = callInPointerScope(() -> solveCameraPose(parentFramePoses, cameraBoardPoses));
    List<Pose> boardPoses =
        IntStream.range(0, observations.size())
            .mapToObj(i -> parentFramePoses.get(i).times(cameraPose).times(cameraBoardPoses.get(i)))
            .toList();
    List<Vector3> boardCenters =
        cameraBoardPoses.stream().map(pose -> pose.apply(board.getCenter())).toList();
    return new HandEyeSolution(
        new HandEyeCalibration(mount, cameraPose),
        computeResidual(observations, boardPoses, board.getCorners()),
        BoardScale.estimate(parentFramePoses, cameraPose.orientation(), boardCenters));
  }

  /// Throws if the residual exceeds `tolerance`, in meters, or if the scale is not confirmed.
  public void requireAccurate(double tolerance) {
    if (!(residual.millimetres() <= 1000 * tolerance)) {
      throw new BadInputException(
          "the images disagree by %.1f mm RMS, above --tolerance %s, with the largest residual in %s (%.1f mm); check --mount, --square, the camera's fx and fy, and the arm poses"
              .formatted(
                  residual.millimetres(),
                  tolerance,
                  residual.worstPhoto(),
                  residual.worstMillimetres()));
    }
    if (!scale.isConfirmed()) {
      throw new BadInputException(
          "%s: the board distance from the arm poses is %.3f +/- %.3f times that from --square and the camera's fx and fy; check those, and add poses with the board at other distances from the camera, the farthest about twice the nearest"
              .formatted(
                  scale.isMismatched()
                      ? "the images and the arm disagree on the scale"
                      : "the views do not determine the scale",
                  scale.factor(),
                  scale.standardError()));
    }
  }

  /// The mean of rotation matrices shortens every vector that they rotate differently. Its largest
  /// singular value is therefore the cosine of the typical tilt of the least rotated axis.
  private static double computeMinAxisRotationDegrees(List<Pose> poses) {
    Mat rotationSum = Mat.zeros(3, 3, CV_64FC1).asMat();
    poses.forEach(
        pose -> add(rotationSum, OpenCvConversions.toMat(pose.orientation()), rotationSum));
    Mat singularValues = new Mat();
    SVDecomp(rotationSum, singularValues, new Mat(), new Mat());
    return Math.toDegrees(
        Math.acos(Math.min(1, OpenCvConversions.getColumn(singularValues, 0).x() / poses.size())));
  }

  private static Pose solveCameraPose(List<Pose> parentFramePoses, List<Pose> boardPoses) {
    Mat rotation = new Mat();
    Mat translation = new Mat();
    calibrateHandEye(
        toRotationMatrices(parentFramePoses),
        toTranslationVectors(parentFramePoses),
        toRotationMatrices(boardPoses),
        toTranslationVectors(boardPoses),
        rotation,
        translation,
        CALIB_HAND_EYE_PARK);
    try {
      return OpenCvConversions.toPose(rotation, translation);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(
          "no camera pose fits: the board rotations in the images are inconsistent with the flange rotations",
          e);
    }
  }

  private static MatVector toRotationMatrices(List<Pose> poses) {
    Stream<Mat> matrices = poses.stream().map(Pose::orientation).map(OpenCvConversions::toMat);
    return new MatVector(matrices.toArray(Mat[]::new));
  }

  private static MatVector toTranslationVectors(List<Pose> poses) {
    Stream<Mat> vectors = poses.stream().map(Pose::position).map(OpenCvConversions::toMat);
    return new MatVector(vectors.toArray(Mat[]::new));
  }

  private static Residual computeResidual(
      List<BoardObservation> observations, List<Pose> boardPoses, List<Vector3> corners) {
    // The mean squared error of each image, in mm².
    double[] errors = new double[boardPoses.size()];
    for (Vector3 corner : corners) {
      List<Vector3> positions = boardPoses.stream().map(pose -> pose.apply(corner)).toList();
      Vector3 mean =
          positions.stream().reduce(Vector3.ZERO, Vector3::plus).times(1.0 / positions.size());
      for (int i = 0; i < errors.length; i++) {
        errors[i] += Math.pow(1000 * positions.get(i).distanceTo(mean), 2) / corners.size();
      }
    }
    int worstIndex = 0;
    for (int i = 1; i < errors.length; i++) {
      worstIndex = errors[i] > errors[worstIndex] ? i : worstIndex;
    }
    return new Residual(
        errors.length,
        Math.sqrt(DoubleStream.of(errors).sum() / errors.length),
        observations.get(worstIndex).imageName(),
        Math.sqrt(errors[worstIndex]));
  }
}
