package org.lotuspick.pond.internal.render;

import java.util.random.RandomGenerator;

/// A display-space RGB color with channels from 0 to 255; shaded colors may exceed 255.
public record FloatRgb(double red, double green, double blue) {
  /// From `0xRRGGBB`.
  public static FloatRgb of(int rgb) {
    return new FloatRgb(rgb >> 16, (rgb >> 8) & 255, rgb & 255);
  }

  public FloatRgb times(double factor) {
    return new FloatRgb(red * factor, green * factor, blue * factor);
  }

  /// Interpolates linearly toward `other` by `fraction`, which is clamped to `[0, 1]`.
  public FloatRgb lerp(FloatRgb other, double fraction) {
    double t = Math.clamp(fraction, 0, 1);
    return new FloatRgb(
        red + t * (other.red - red),
        green + t * (other.green - green),
        blue + t * (other.blue - blue));
  }

  /// Returns this color with random jitter, which models the variation between plants.
  public FloatRgb withJitter(RandomGenerator random) {
    return new FloatRgb(
            red * random.nextDouble(0.92, 1.08), green, blue * random.nextDouble(0.88, 1.12))
        .times(random.nextDouble(0.88, 1.1));
  }

  static int packRgb(float red, float green, float blue) {
    return clampChannel(red) << 16 | clampChannel(green) << 8 | clampChannel(blue);
  }

  int toPackedRgb() {
    return packRgb((float) red, (float) green, (float) blue);
  }

  private static int clampChannel(float value) {
    return Math.max(0, Math.min(255, (int) value));
  }
}
