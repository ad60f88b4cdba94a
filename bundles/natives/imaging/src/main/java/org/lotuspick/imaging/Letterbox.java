package org.lotuspick.imaging;

import org.lotuspick.api.data.Affine;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;

/// Scales and centers an image on a gray canvas: canvas = source · scale + padding. The scaled size
/// is rounded to integers, so the two scales may differ slightly. Keep this object to map results
/// back; recomputing its parameters would round them differently.
public record Letterbox(ImageSize sourceSize, ImageSize scaledSize, ImageSize canvasSize) {
  public static Letterbox of(int sourceWidth, int sourceHeight, int canvasWidth, int canvasHeight) {
    ImageSize sourceSize = new ImageSize(sourceWidth, sourceHeight);
    ImageSize scaledSize = sourceSize.scaleToFit(canvasWidth, canvasHeight);
    return new Letterbox(sourceSize, scaledSize, new ImageSize(canvasWidth, canvasHeight));
  }

  /// Pads only to the next multiple of `stride`: 1280 x 720 runs as 640 x 384.
  public static Letterbox fitToStride(Image image, int imageSize, int stride) {
    long longerSide = Math.max(image.width(), image.height());
    int width = stride * (int) Math.ceilDiv((long) image.width() * imageSize, longerSide * stride);
    int height =
        stride * (int) Math.ceilDiv((long) image.height() * imageSize, longerSide * stride);
    return of(image.width(), image.height(), width, height);
  }

  public double getScaleX() {
    return (double) scaledSize.width() / sourceSize.width();
  }

  public double getScaleY() {
    return (double) scaledSize.height() / sourceSize.height();
  }

  public int getPaddingLeft() {
    return (canvasSize.width() - scaledSize.width()) / 2;
  }

  public int getPaddingTop() {
    return (canvasSize.height() - scaledSize.height()) / 2;
  }

  /// Returns the letterboxed image; `image` itself if it already has the canvas size.
  public Image apply(Image image) {
    Image scaledImage = Warps.resize(image, scaledSize.width(), scaledSize.height());
    return Warps.placeOnCanvas(
        scaledImage, getPaddingLeft(), getPaddingTop(), canvasSize.width(), canvasSize.height());
  }

  /// Maps `box` from canvas to source pixels, clipped to the source.
  public Box toSource(Box box) {
    return Affine.shift(-getPaddingLeft(), -getPaddingTop())
        .then(Affine.scale(1 / getScaleX(), 1 / getScaleY()))
        .apply(box)
        .clip(sourceSize.width(), sourceSize.height());
  }

  /// Maps `box` from source to canvas pixels.
  public Box toCanvas(Box box) {
    return Affine.scale(getScaleX(), getScaleY())
        .then(Affine.shift(getPaddingLeft(), getPaddingTop()))
        .apply(box);
  }
}
