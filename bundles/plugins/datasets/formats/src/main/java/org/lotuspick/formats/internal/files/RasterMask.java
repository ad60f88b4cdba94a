package org.lotuspick.formats.internal.files;

import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;

/// Builds a region from ranges of row-major pixel indexes.
public final class RasterMask {
  private final int width;
  private final long pixelCount;
  private final Mask.Builder maskBuilder = new Mask.Builder();
  private int runCount;

  public RasterMask(double width, double height) {
    if (!(width >= 1 && height >= 1 && width * height <= ImageCodec.MAX_PIXELS)) {
      throw new BadInputException("a mask cannot have %.0f x %.0f pixels".formatted(width, height));
    }
    this.width = (int) width;
    this.pixelCount = ((long) height) * this.width;
  }

  public long getPixelCount() {
    return pixelCount;
  }

  /// Adds the pixels from `start` up to, but not including, `end`. Ranges must ascend.
  public void addRange(long start, long end) {
    for (long index = start; index < Math.min(end, pixelCount); ) {
      int x = (int) (index % width);
      int length = (int) Math.min(end - index, width - x);
      if (++runCount > Region.MAX_VERTEX_COUNT) {
        throw new BadInputException("the mask is past the limit of a million runs of pixels");
      }
      maskBuilder.addRun((int) (index / width), x, x + length);
      index += length;
    }
  }

  /// The region, with the mask's top left pixel at (`left`, `top`).
  public Region toRegion(int left, int top) {
    return Region.of(maskBuilder.build().translate(left, top));
  }
}
