package org.lotuspick.imaging;

import static org.bytedeco.opencv.global.opencv_core.CV_8UC3;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.lotuspick.api.vision.Image;

/// Copies images to and from OpenCV matrices. The channel order stays RGB.
public final class MatConversions {
  static {
    // The inference engine uses all cores; a second thread pool would only contend with it.
    opencv_core.setNumThreads(1);
  }

  private MatConversions() {}

  /// Runs `operation`, and then frees every native object that it allocated.
  public static <T> T callInPointerScope(Supplier<T> operation) {
    try (var _ = new PointerScope()) {
      return operation.get();
    }
  }

  /// Runs `operation` on a copy of `image`, which it may modify and return. Every native object
  /// that it allocated is freed.
  public static Image transformImage(Image image, UnaryOperator<Mat> operation) {
    return callInPointerScope(() -> toImage(operation.apply(toMat(image))));
  }

  /// Returns a copy that the caller must close, unless it is created within [#callInPointerScope].
  public static Mat toMat(Image image) {
    return copyRows(image, 0, image.height());
  }

  /// Like [#toMat], for the rows from `top` up to, but not including, `bottom`.
  static Mat copyRows(Image image, int top, int bottom) {
    int rowBytes = 3 * image.width();
    Mat mat = new Mat(bottom - top, image.width(), CV_8UC3);
    mat.data().put(image.rgb(), top * rowBytes, (bottom - top) * rowBytes);
    return mat;
  }

  /// A copy of a matrix of three 8-bit channels.
  public static Image toImage(Mat mat) {
    if (mat.type() != CV_8UC3) {
      throw new IllegalArgumentException("expected three 8-bit channels: " + mat);
    }
    int rowCount = mat.rows();
    int rowBytes = 3 * mat.cols();
    long rowStride = mat.step();
    byte[] rgb = new byte[rowCount * rowBytes];
    BytePointer pixelPointer = mat.data();
    if (rowStride == rowBytes) {
      pixelPointer.get(rgb);
    } else {
      for (int y = 0; y < rowCount; y++) {
        pixelPointer.position(y * rowStride).get(rgb, y * rowBytes, rowBytes);
      }
    }
    return new Image(mat.cols(), rowCount, rgb);
  }
}
