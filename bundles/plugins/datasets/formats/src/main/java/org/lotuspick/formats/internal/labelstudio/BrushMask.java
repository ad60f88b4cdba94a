package org.lotuspick.formats.internal.labelstudio;

import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Region;
import org.lotuspick.formats.internal.files.RasterMask;
import org.lotuspick.imaging.ImageSize;

/// Decodes a brush region: the RGBA values of the whole image, packed into a stream of bits.
///
/// The header has the value count (32 bits), the bits per value (5), and the widths of four length
/// field types (4 bits each); the last two are stored minus 1. Each block then has a repeat flag,
/// its length field type (2 bits), its length minus 1, and either one value or `length` values.
final class BrushMask {
  private static final int CHANNEL_COUNT = 4;

  private final double[] bytes;
  private long bitIndex;

  private BrushMask(double[] bytes) {
    this.bytes = bytes;
  }

  /// The pixels whose alpha is not 0.
  static Region decode(double[] bytes, ImageSize size) {
    RasterMask mask = new RasterMask(size.width(), size.height());
    BrushMask stream = new BrushMask(bytes);
    long valueCount = stream.readBits(32);
    if (valueCount != CHANNEL_COUNT * mask.getPixelCount()) {
      throw new BadInputException(
          "'rle' is not a brush mask of %d x %d pixels".formatted(size.width(), size.height()));
    }
    long valueBits = stream.readBits(5) + 1;
    long[] lengthBits = new long[4];
    for (int i = 0; i < lengthBits.length; i++) {
      lengthBits[i] = stream.readBits(4) + 1;
    }
    for (long index = 0; index < valueCount; ) {
      boolean isRepeated = stream.readBits(1) == 1;
      long end = index + 1 + stream.readBits(lengthBits[(int) stream.readBits(2)]);
      while (index < end) {
        long rangeEnd = isRepeated ? end : index + 1;
        if (stream.readBits(valueBits) != 0) {
          // Alpha is a pixel's last value, so these are the pixels whose alpha is in the range.
          mask.addRange(index / CHANNEL_COUNT, rangeEnd / CHANNEL_COUNT);
        }
        index = rangeEnd;
      }
    }
    return mask.toRegion(0, 0);
  }

  private long readBits(long bitCount) {
    if (bitIndex + bitCount > 8L * bytes.length) {
      throw new BadInputException("the brush mask in 'rle' is truncated");
    }
    long value = 0;
    for (long end = bitIndex + bitCount; bitIndex < end; bitIndex++) {
      value = value << 1 | ((int) bytes[(int) (bitIndex / 8)] >> (7 - bitIndex % 8) & 1);
    }
    return value;
  }
}
