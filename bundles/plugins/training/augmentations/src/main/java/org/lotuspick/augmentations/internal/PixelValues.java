package org.lotuspick.augmentations.internal;

/// Conversion to the 8-bit values of a color channel.
final class PixelValues {
  private PixelValues() {}

  static byte roundToByte(double value) {
    return (byte) Math.clamp(Math.round(value), 0, 255);
  }
}
