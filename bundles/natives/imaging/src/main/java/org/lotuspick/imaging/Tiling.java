package org.lotuspick.imaging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.vision.Box;

/// Evenly spaced, overlapping square tiles that cover an image. Adjacent tiles overlap by at least
/// a fifth of `tileSize`, so any smaller object lies completely in some tile.
public final class Tiling {
  private static final int MIN_TILE_SIZE = 64;
  private static final int MAX_TILE_SIZE = 8192;

  private final int width;
  private final int height;
  private final int tileSize;
  private final int[] xOffsets;
  private final int[] yOffsets;

  /// @param tileSize in image pixels
  public Tiling(int width, int height, int tileSize) {
    this.width = width;
    this.height = height;
    this.tileSize = tileSize;
    xOffsets = computeOffsets(width);
    yOffsets = computeOffsets(height);
  }

  /// Rejects a `tileSize` that is neither 0 (no tiling) nor in the supported range.
  public static int validateTileSize(int tileSize) {
    if (tileSize != 0 && (tileSize < MIN_TILE_SIZE || tileSize > MAX_TILE_SIZE)) {
      throw new BadInputException(
          "tile must be from %d to %d pixels, or 0 for none, not %d"
              .formatted(MIN_TILE_SIZE, MAX_TILE_SIZE, tileSize));
    }
    return tileSize;
  }

  public Box getImageBounds() {
    return new Box(0, 0, width, height);
  }

  /// The tiles in row-major order; empty if the image fits in one tile.
  public List<Box> listTiles() {
    List<Box> tiles = new ArrayList<>();
    for (int top : yOffsets) {
      for (int left : xOffsets) {
        tiles.add(new Box(left, top, left + tileSize, top + tileSize).clip(width, height));
      }
    }
    return tiles.size() == 1 ? List.of() : tiles;
  }

  /// The minimum overlap of adjacent tiles, in pixels.
  public int getMinOverlap() {
    return tileSize / 5;
  }

  /// Whether `box` keeps a margin from those edges of `tile` that are not image borders.
  public boolean isInsideTile(Box tile, Box box) {
    return isInsideInterval(box.x1(), box.x2(), tile.x1(), width)
        && isInsideInterval(box.y1(), box.y2(), tile.y1(), height);
  }

  public boolean isInsideAnyTile(Box box) {
    return Arrays.stream(xOffsets)
            .anyMatch(left -> isInsideInterval(box.x1(), box.x2(), left, width))
        && Arrays.stream(yOffsets)
            .anyMatch(top -> isInsideInterval(box.y1(), box.y2(), top, height));
  }

  private boolean isInsideInterval(
      double boxStart, double boxEnd, double tileStart, int imageLength) {
    // The box of an object that a tile edge truncates ends near that edge, not exactly on it.
    double margin = Math.max(2, tileSize / 100.0);
    return (tileStart == 0 || boxStart >= tileStart + margin)
        && (tileStart + tileSize >= imageLength || boxEnd <= tileStart + tileSize - margin);
  }

  private int[] computeOffsets(int imageLength) {
    int lastOffset = Math.max(0, imageLength - tileSize);
    int stepCount = Math.ceilDiv(lastOffset, tileSize - getMinOverlap());
    return IntStream.rangeClosed(0, stepCount)
        .map(i -> i * lastOffset / Math.max(1, stepCount))
        .toArray();
  }
}
