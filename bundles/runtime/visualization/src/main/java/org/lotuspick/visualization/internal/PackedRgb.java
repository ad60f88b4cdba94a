package org.lotuspick.visualization.internal;

import org.bytedeco.opencv.opencv_core.Scalar;

/// A color as 0xRRGGBB.
record PackedRgb(int rgb) {
  static final PackedRgb WHITE = new PackedRgb(0xffffff);
  static final PackedRgb NEAR_BLACK = new PackedRgb(0x14181f);
  static final PackedRgb GRAY = new PackedRgb(0xc4c9d1);

  /// Bright colors that contrast with green vegetation.
  private static final int[] PALETTE = {
    0xffc93c, 0x4cc9f0, 0xff70c8, 0xff8c42, 0xb79cff, 0x5ef2d6, 0xff6b6b, 0x8fb3ff
  };

  static PackedRgb fromPaletteIndex(long index) {
    return new PackedRgb(PALETTE[Math.floorMod(index, PALETTE.length)]);
  }

  /// Red for 0, green for 1, blue for 2.
  int getChannel(int index) {
    return (rgb >> (16 - 8 * index)) & 0xff;
  }

  Scalar toScalar() {
    return new Scalar(getChannel(0), getChannel(1), getChannel(2), 0);
  }
}
