package org.lotuspick.imaging;

import org.lotuspick.api.data.Affine;

/// The size of an image in pixels, after its EXIF orientation is applied.
public record ImageSize(int width, int height) {
  /// The size with width and height swapped.
  public ImageSize transpose() {
    return new ImageSize(/* width= */ height, /* height= */ width);
  }

  /// The transform from the pixels of an image of this size to those of one of `targetSize`.
  public Affine createScale(ImageSize targetSize) {
    return Affine.scale((double) targetSize.width / width, (double) targetSize.height / height);
  }

  /// The largest size with this aspect ratio that fits in `boxWidth` x `boxHeight`.
  public ImageSize scaleToFit(int boxWidth, int boxHeight) {
    double scale = Math.min((double) boxWidth / width, (double) boxHeight / height);
    return new ImageSize(
        (int) Math.max(1, Math.round(width * scale)),
        (int) Math.max(1, Math.round(height * scale)));
  }
}
