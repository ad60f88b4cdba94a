package org.lotuspick.imaging;

import static org.bytedeco.opencv.global.opencv_core.BORDER_CONSTANT;
import static org.bytedeco.opencv.global.opencv_imgproc.INTER_AREA;
import static org.bytedeco.opencv.global.opencv_imgproc.INTER_LINEAR;
import static org.bytedeco.opencv.global.opencv_imgproc.warpAffine;

import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.bytedeco.opencv.opencv_core.Size;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;

/// Geometric transforms of images and their labels.
public final class Warps {
  /// The gray value of the canvas pixels that no image covers.
  public static final int PADDING_GRAY = 114;

  private Warps() {}

  /// Resizes `image` to `width` x `height`; returns `image` itself if it has that size.
  public static Image resize(Image image, int width, int height) {
    return image.width() == width && image.height() == height
        ? image
        : MatConversions.transformImage(image, pixels -> resize(pixels, width, height));
  }

  static Mat resize(Mat pixels, int width, int height) {
    if (pixels.cols() == width && pixels.rows() == height) {
      return pixels;
    }
    // Below a scale of 0.5, bilinear interpolation would skip pixels and lose thin stalks.
    int interpolation = pixels.cols() > 2 * width ? INTER_AREA : INTER_LINEAR;
    Mat resizedPixels = new Mat();
    opencv_imgproc.resize(pixels, resizedPixels, new Size(width, height), 0, 0, interpolation);
    return resizedPixels;
  }

  /// Copies `image` into `canvas` in place, clipped to the canvas bounds.
  public static void paste(Image image, Image canvas, int left, int top) {
    int startColumn = Math.max(0, left);
    int columnCount = Math.min(canvas.width(), left + image.width()) - startColumn;
    int bottom = columnCount > 0 ? Math.min(canvas.height(), top + image.height()) : 0;
    for (int y = Math.max(0, top); y < bottom; y++) {
      int sourceOffset = 3 * ((y - top) * image.width() + startColumn - left);
      int targetOffset = 3 * (y * canvas.width() + startColumn);
      System.arraycopy(image.rgb(), sourceOffset, canvas.rgb(), targetOffset, 3 * columnCount);
    }
  }

  /// Returns `image` on a gray `width` x `height` canvas, with its origin at (`left`, `top`).
  public static Image placeOnCanvas(Image image, int left, int top, int width, int height) {
    if (left == 0 && top == 0 && image.width() == width && image.height() == height) {
      return image;
    }
    Image canvas = Image.filled(width, height, PADDING_GRAY);
    paste(image, canvas, left, top);
    return canvas;
  }

  /// Returns the region of `image` in `window`, which has integer coordinates.
  public static Image crop(Image image, Box window) {
    return placeOnCanvas(
        image, (int) -window.x1(), (int) -window.y1(), (int) window.width(), (int) window.height());
  }

  /// Applies `transform` to a sample's image and labels, onto a gray `width` x `height` canvas.
  public static Sample warp(Sample sample, Affine transform, int width, int height) {
    // Only the rows that are visible on the canvas are copied to OpenCV; a mosaic has twice as
    // many.
    Image source = sample.image();
    Box visibleRegion = transform.inverse().apply(new Box(0, 0, width, height)).grown(2);
    int top = Math.clamp((long) visibleRegion.y1(), 0, source.height() - 1);
    int bottom = Math.clamp((long) visibleRegion.y2() + 1, top + 1, source.height());
    // OpenCV has integer coordinates at pixel centers, whereas ours are at pixel corners.
    Affine cvTransform =
        Affine.shift(0.5, 0.5 + top).then(transform).then(Affine.shift(-0.5, -0.5));
    Image image =
        MatConversions.callInPointerScope(() ->
            warp(
                MatConversions.copyRows(source, top, bottom),
                cvTransform,
                new Size(width, height)));
    return new Sample(image, sample.transformLabels(transform, width, height));
  }

  private static Image warp(Mat pixels, Affine m, Size size) {
    Mat warpedPixels = new Mat();
    try (Mat matrix = new Mat(m.xx(), m.xy(), m.dx(), m.yx(), m.yy(), m.dy()).reshape(1, 2)) {
      Scalar borderColor = new Scalar(PADDING_GRAY, PADDING_GRAY, PADDING_GRAY, 0);
      warpAffine(pixels, warpedPixels, matrix, size, INTER_LINEAR, BORDER_CONSTANT, borderColor);
    }
    return MatConversions.toImage(warpedPixels);
  }
}
