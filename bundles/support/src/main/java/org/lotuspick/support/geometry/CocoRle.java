package org.lotuspick.support.geometry;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.lotuspick.api.data.ColumnMaskBuilder;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Mask;

/// COCO's run-length encoding (RLE) of masks, which is column-major.
public final class CocoRle {

  private CocoRle() {}

  /// The bounding box and area of a mask.
  ///
  /// @param bounds the bounding box of its pixels; empty for an empty mask
  /// @param area in pixels
  public record MaskBounds(Box bounds, long area) {}

  /// Computes the bounding box and area of `runLengths`, much faster than decoding the mask.
  ///
  /// @throws IllegalArgumentException if the run lengths do not sum to `width * height`
  public static MaskBounds computeBounds(long[] runLengths, int width, int height) {
    long pixelCount = (long) width * height;
    long offset = 0;
    long area = 0;
    long firstOffset = -1;
    long lastOffset = 0;
    long top = height;
    long bottom = 0;
    for (int i = 0; i < runLengths.length && offset <= pixelCount; i++) {
      long runLength = runLengths[i] < 0 ? pixelCount + 1 : Math.min(runLengths[i], pixelCount + 1);
      if (i % 2 == 1 && runLength > 0) {
        long row = offset % height;
        boolean spansColumns = row + runLength > height;
        top = spansColumns ? 0 : Math.min(top, row);
        bottom = spansColumns ? height : Math.max(bottom, row + runLength);
        firstOffset = firstOffset < 0 ? offset : firstOffset;
        lastOffset = offset + runLength - 1;
        area += runLength;
      }
      offset += runLength;
    }
    if (offset != pixelCount) {
      throw new IllegalArgumentException(
          "the run lengths do not add up to %d x %d pixels".formatted(width, height));
    }
    int left = (int) (firstOffset / height);
    int right = (int) (lastOffset / height) + 1;
    return new MaskBounds(
        area == 0 ? new Box(0, 0, 0, 0) : new Box(left, (int) top, right, (int) bottom), area);
  }

  /// Decodes column-major `runLengths`, which start with a background run.
  ///
  /// @throws IllegalArgumentException if the run lengths do not sum to `width * height`
  public static Mask decode(long[] runLengths, int width, int height) {
    var _ = computeBounds(runLengths, width, height);
    ColumnMaskBuilder builder = new ColumnMaskBuilder();
    long offset = 0;
    for (int i = 1; i < runLengths.length; i += 2) {
      offset += runLengths[i - 1];
      for (long endOffset = offset + runLengths[i]; offset < endOffset; ) {
        int column = (int) (offset / height);
        int top = (int) (offset % height);
        int bottom = (int) Math.min(height, top + endOffset - offset);
        builder.togglePixel(top, column);
        builder.togglePixel(bottom, column);
        offset += bottom - top;
      }
    }
    return builder.build();
  }

  /// Decodes a mask from COCO's compressed RLE string.
  ///
  /// @throws IllegalArgumentException if `rleString` does not encode a mask of this size
  public static Mask decode(String rleString, int width, int height) {
    return decode(parseRunLengths(rleString), width, height);
  }

  /// Parses the run lengths from COCO's compressed RLE string.
  ///
  /// @throws IllegalArgumentException if `rleString` is corrupt
  public static long[] parseRunLengths(String rleString) {
    long[] runLengths = new long[rleString.length()];
    int runCount = 0;
    long value = 0;
    int bitCount = 0;
    for (int i = 0; i < rleString.length(); i++) {
      // Each character has 5 bits of a signed integer, lowest first, and a continuation bit.
      int digit = rleString.charAt(i) - '0';
      if (digit < 0 || digit > 63 || bitCount > 55) {
        throw new IllegalArgumentException("the run lengths are corrupt at character " + (i + 1));
      }
      value |= (digit & 31L) << bitCount;
      bitCount += 5;
      if (digit < 32) {
        long signedValue = value << (64 - bitCount) >> (64 - bitCount);
        // From index 3 on, a run length is stored as the delta to the one two indices earlier.
        runLengths[runCount] = runCount > 2 ? signedValue + runLengths[runCount - 2] : signedValue;
        runCount++;
        value = 0;
        bitCount = 0;
      }
    }
    return Arrays.copyOf(runLengths, runCount);
  }

  /// Encodes `mask` as column-major run lengths, starting with a background run.
  public static long[] encode(Mask mask, int width, int height) {
    // A transition occurs wherever a pixel differs from the one above it.
    Mask shiftedMask = mask.translate(0, 1);
    LongStream.Builder transitions = LongStream.builder();
    Mask.computeUnion(List.of(mask.minus(shiftedMask), shiftedMask.minus(mask)))
        .forEachRun(
            (y, x1, x2) -> LongStream.range(x1, x2).forEach(x -> transitions.add(x * height + y)));
    long[] transitionOffsets = transitions.build().sorted().toArray();
    LongStream.Builder runLengths = LongStream.builder();
    long offset = 0;
    for (int i = 0; i < transitionOffsets.length; i++) {
      if (i + 1 < transitionOffsets.length && transitionOffsets[i] == transitionOffsets[i + 1]) {
        // The run continues from the bottom of one column to the top of the next.
        i++;
      } else {
        runLengths.add(transitionOffsets[i] - offset);
        offset = transitionOffsets[i];
      }
    }
    if (offset < (long) width * height) {
      runLengths.add((long) width * height - offset);
    }
    return runLengths.build().toArray();
  }

  /// Formats `runLengths` as COCO's compressed RLE string.
  public static String formatRunLengths(long[] runLengths) {
    StringBuilder rleString = new StringBuilder();
    for (int i = 0; i < runLengths.length; i++) {
      long value = i > 2 ? runLengths[i] - runLengths[i - 2] : runLengths[i];
      for (; value < -16 || value >= 16; value >>= 5) {
        rleString.append((char) ('0' + 32 + (value & 31)));
      }
      rleString.append((char) ('0' + (value & 31)));
    }
    return rleString.toString();
  }
}
