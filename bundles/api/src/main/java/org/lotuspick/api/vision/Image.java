package org.lotuspick.api.vision;

import java.util.Arrays;

/// An RGB image after EXIF orientation. The `rgb` array is shared, not copied: only the creator of
/// an image may modify it.
///
/// @param rgb the interleaved red, green and blue bytes, in row-major order
public record Image(int width, int height, byte[] rgb) {
  /// Requires a positive `width` and `height`, and three bytes per pixel.
  public Image {
    if (width <= 0 || height <= 0 || rgb.length != 3L * width * height) {
      throw new IllegalArgumentException(
          "byte count %d does not match a %d x %d RGB image".formatted(rgb.length, width, height));
    }
  }

  /// Creates an image filled with `grayLevel`, from 0 to 255.
  public static Image filled(int width, int height, int grayLevel) {
    byte[] rgb = new byte[3 * width * height];
    Arrays.fill(rgb, (byte) grayLevel);
    return new Image(width, height, rgb);
  }
}
