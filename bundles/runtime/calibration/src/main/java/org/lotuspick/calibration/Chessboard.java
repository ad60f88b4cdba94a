package org.lotuspick.calibration;

import static org.bytedeco.opencv.global.opencv_calib3d.CALIB_CB_ACCURACY;
import static org.bytedeco.opencv.global.opencv_calib3d.CALIB_CB_EXHAUSTIVE;
import static org.bytedeco.opencv.global.opencv_calib3d.Rodrigues;
import static org.bytedeco.opencv.global.opencv_calib3d.findChessboardCornersSB;
import static org.bytedeco.opencv.global.opencv_calib3d.solvePnP;
import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_RGB2GRAY;
import static org.bytedeco.opencv.global.opencv_imgproc.cvtColor;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Point;
import org.lotuspick.imaging.MatConversions;

/// A printed chessboard. Its frame has the first inner corner as origin and x along a row.
///
/// @param columnCount the inner corners per row; `rowCount` is the number per column
/// @param squareSize the side length of a square in meters
public record Chessboard(int columnCount, int rowCount, double squareSize) {
  public Chessboard {
    if (Math.min(columnCount, rowCount) < 3
        || Math.max(columnCount, rowCount) > 100
        || (columnCount + rowCount) % 2 == 0) {
      throw new BadInputException(
          ("a board of %d x %d inner corners is invalid: each count must be 3 to 100, one odd"
                  + " and one even, or the board is rotationally symmetric")
              .formatted(columnCount, rowCount));
    }
    if (!(squareSize >= 0.001 && squareSize <= 0.5)) {
      throw new BadInputException(
          "the square size must be in meters, from 0.001 to 0.5, not " + squareSize);
    }
  }

  /// The board's pose in the camera's frame; empty unless the whole board is visible.
  public Optional<Pose> findPose(Image image, Intrinsics intrinsics) {
    return MatConversions.callInPointerScope(
        () -> detectCorners(image).map(cornerPixels -> solvePose(cornerPixels, intrinsics)));
  }

  /// The inner corners in the board's frame, row by row.
  List<Vector3> getCorners() {
    return IntStream.range(0, columnCount * rowCount)
        .mapToObj(
            i -> new Vector3(i % columnCount, Math.floorDiv(i, columnCount), 0).times(squareSize))
        .toList();
  }

  /// The center of the inner corners, in the board's frame.
  Vector3 getCenter() {
    return new Vector3(columnCount - 1, rowCount - 1, 0).times(squareSize / 2);
  }

  private Optional<List<Point>> detectCorners(Image image) {
    Mat grayImage = new Mat();
    cvtColor(MatConversions.toMat(image), grayImage, COLOR_RGB2GRAY);
    Mat cornerMatrix = new Mat();
    int flags = CALIB_CB_EXHAUSTIVE | CALIB_CB_ACCURACY;
    if (!findChessboardCornersSB(grayImage, new Size(columnCount, rowCount), cornerMatrix, flags)) {
      return Optional.empty();
    }
    float[] coordinates = new float[2 * columnCount * rowCount];
    new FloatPointer(cornerMatrix.data()).get(coordinates);
    List<Point> cornerPixels =
        IntStream.range(0, columnCount * rowCount)
            .mapToObj(i -> new Point(coordinates[2 * i] + 0.5, coordinates[2 * i + 1] + 0.5))
            .toList();
    // OpenCV may start at either end; normalize the order to start at the dark square.
    return Optional.of(
        getSquareIntensity(grayImage, cornerPixels, 0)
                < getSquareIntensity(grayImage, cornerPixels, 1)
            ? cornerPixels
            : cornerPixels.reversed());
  }

  /// The gray level at the center of square `columnIndex` in the first row.
  private int getSquareIntensity(Mat grayImage, List<Point> cornerPixels, int columnIndex) {
    Point firstCorner = cornerPixels.get(columnIndex);
    Point oppositeCorner = cornerPixels.get(columnIndex + columnCount + 1);
    int row = (int) ((firstCorner.y() + oppositeCorner.y()) / 2);
    int column = (int) ((firstCorner.x() + oppositeCorner.x()) / 2);
    return Byte.toUnsignedInt(grayImage.ptr(row, column).get());
  }

  private Pose solvePose(List<Point> cornerPixels, Intrinsics intrinsics) {
    // Passes normalized coordinates, since OpenCV lacks some librealsense distortion models.
    Mat rays =
        OpenCvConversions.fromRows(
            cornerPixels.stream().map(pixel -> intrinsics.deproject(pixel, 1)).toList());
    Mat rotationVector = new Mat();
    Mat translation = new Mat();
    Mat corners = OpenCvConversions.fromRows(getCorners());
    Mat cameraMatrix = OpenCvConversions.toMat(Rotation.IDENTITY);
    solvePnP(
        corners, rays.colRange(0, 2).clone(), cameraMatrix, new Mat(), rotationVector, translation);
    Mat rotationMatrix = new Mat();
    Rodrigues(rotationVector, rotationMatrix);
    return OpenCvConversions.toPose(rotationMatrix, translation);
  }
}
