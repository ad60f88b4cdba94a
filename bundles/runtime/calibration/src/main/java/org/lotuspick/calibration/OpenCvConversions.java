package org.lotuspick.calibration;

import static org.bytedeco.opencv.global.opencv_core.CV_64FC1;

import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;

/// Converts geometry types to and from OpenCV double matrices, within a native memory scope.
final class OpenCvConversions {
  static final List<Vector3> UNIT_AXES =
      List.of(new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1));

  private OpenCvConversions() {}

  /// @param values in row-major order
  static Mat createMatrix(int rowCount, double[] values) {
    Mat matrix = new Mat(rowCount, values.length / rowCount, CV_64FC1);
    new DoublePointer(matrix.data()).put(values);
    return matrix;
  }

  static Mat fromRows(List<Vector3> rows) {
    Stream<Double> values = rows.stream().flatMap(row -> row.toList().stream());
    return createMatrix(rows.size(), values.mapToDouble(value -> value).toArray());
  }

  static Mat toMat(Vector3 column) {
    return fromRows(List.of(column)).reshape(1, 3);
  }

  static Mat toMat(Rotation rotation) {
    // A rotation's rows are its inverse's columns.
    return fromRows(UNIT_AXES.stream().map(rotation.inverse()::apply).toList());
  }

  /// @throws IllegalArgumentException if the rotation is not finite
  static Pose toPose(Mat rotation, Mat translation) {
    return new Pose(
        getColumn(translation, 0),
        Rotation.fromAxes(getColumn(rotation, 0), getColumn(rotation, 1), getColumn(rotation, 2)));
  }

  static Vector3 getColumn(Mat matrix, int columnIndex) {
    DoublePointer values = new DoublePointer(matrix.data());
    long columnCount = matrix.cols();
    return new Vector3(
        values.get(columnIndex),
        values.get(columnCount + columnIndex),
        values.get(2 * columnCount + columnIndex));
  }
}
