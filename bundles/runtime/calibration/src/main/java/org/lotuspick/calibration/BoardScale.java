package org.lotuspick.calibration;

import static org.bytedeco.opencv.global.opencv_core.multiply;
import static org.bytedeco.opencv.global.opencv_core.norm;
import static org.bytedeco.opencv.global.opencv_core.subtract;

import java.util.List;
import java.util.stream.DoubleStream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.imaging.MatConversions;

/// The ratio of the board distance derived from the robot poses to that derived from the images. It
/// is 1 if the square size and the focal length are correct. At a single viewing distance an error
/// in either causes no residual: it translates the camera along its optical axis.
public record BoardScale(double factor, double standardError) {
  /// The maximum accepted deviation from 1. A real robot and camera deviated by 3%.
  private static final double MAX_DEVIATION = 0.04;

  /// The maximum deviation within two standard errors. It is below the 7% or 8% caused by
  /// fit-to-page printing, or by a 2 mm error in the square size.
  private static final double MAX_PLAUSIBLE_DEVIATION = 0.06;

  /// In meters. Errors below this are systematic, and do not average out over the views.
  private static final double MIN_NOISE = 0.0005;

  /// In meters. Regularizes an unobservable scale toward 1, and keeps the system nonsingular.
  private static final double PRIOR_WEIGHT = 0.001;

  /// The camera position (3), the board position (3), and the lateral and depth scale errors.
  private static final int UNKNOWN_COUNT = 8;

  private static final int DEPTH_INDEX = UNKNOWN_COUNT - 1;

  /// Solves by linear least squares for the scales at which the board's center is stationary. A
  /// wrong focal length scales only depth, so depth has a separate scale.
  ///
  /// @param parentFramePoses the pose of the camera's parent frame in the board's parent frame
  /// @param cameraOrientation the camera's orientation in its parent frame
  /// @param boardCenters the board's center in the camera frame, for each of `parentFramePoses`
  static BoardScale estimate(
      List<Pose> parentFramePoses, Rotation cameraOrientation, List<Vector3> boardCenters) {
    // Each row is one equation: its coefficients, then its right-hand side.
    DoubleStream.Builder rows = DoubleStream.builder();
    for (int i = 0; i < parentFramePoses.size(); i++) {
      addEquations(rows, parentFramePoses.get(i), cameraOrientation, boardCenters.get(i));
    }
    int equationCount = 3 * parentFramePoses.size();
    return MatConversions.callInPointerScope(() -> {
      Mat system = OpenCvConversions.createMatrix(equationCount, rows.build().toArray());
      Mat coefficients = system.colRange(0, UNKNOWN_COUNT);
      Mat rightHandSide = system.col(UNKNOWN_COUNT);
      Mat normalMatrix = multiply(coefficients.t(), coefficients).asMat();
      for (int i = DEPTH_INDEX - 1; i <= DEPTH_INDEX; i++) {
        DoublePointer diagonal = new DoublePointer(normalMatrix.ptr(i, i));
        diagonal.put(diagonal.get() + PRIOR_WEIGHT * PRIOR_WEIGHT);
      }
      Mat covariance = normalMatrix.inv().asMat();
      Mat solution = multiply(covariance, multiply(coefficients.t(), rightHandSide)).asMat();
      double residual = norm(subtract(rightHandSide, multiply(coefficients, solution)).asMat());
      double noise = Math.max(MIN_NOISE, residual / Math.sqrt(equationCount - UNKNOWN_COUNT));
      double depthVariance = new DoublePointer(covariance.ptr(DEPTH_INDEX, DEPTH_INDEX)).get();
      return new BoardScale(
          1 + new DoublePointer(solution.ptr(DEPTH_INDEX)).get(), noise * Math.sqrt(depthVariance));
    });
  }

  /// Whether `factor` differs significantly from 1.
  boolean isMismatched() {
    return Math.abs(factor - 1) > Math.max(MAX_DEVIATION, 3 * standardError);
  }

  /// Whether `factor` is close to 1, allowing for `standardError`.
  boolean isConfirmed() {
    return Math.abs(factor - 1)
        <= Math.min(MAX_DEVIATION, MAX_PLAUSIBLE_DEVIATION - 2 * standardError);
  }

  /// One equation for each axis of the camera's parent frame.
  private static void addEquations(
      DoubleStream.Builder rows,
      Pose parentFramePose,
      Rotation cameraOrientation,
      Vector3 boardCenter) {
    Vector3 lateralComponent =
        cameraOrientation.apply(new Vector3(boardCenter.x(), boardCenter.y(), 0));
    Vector3 depthComponent = cameraOrientation.apply(new Vector3(0, 0, boardCenter.z()));
    Vector3 offset =
        parentFramePose.inverse().position().minus(lateralComponent).minus(depthComponent);
    for (Vector3 axis : OpenCvConversions.UNIT_AXES) {
      axis.toList().forEach(rows::add);
      parentFramePose.orientation().apply(axis).times(-1).toList().forEach(rows::add);
      rows.add(axis.dot(lateralComponent)).add(axis.dot(depthComponent)).add(axis.dot(offset));
    }
  }
}
