package org.lotuspick.imaging;

import static org.bytedeco.opencv.global.opencv_imgproc.COLOR_RGB2GRAY;
import static org.bytedeco.opencv.global.opencv_imgproc.INTER_AREA;
import static org.bytedeco.opencv.global.opencv_imgproc.cvtColor;
import static org.bytedeco.opencv.global.opencv_imgproc.resize;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Size;
import org.lotuspick.api.vision.Image;

/// 32 random projections of an image's mean luma in 16 x 16 cells. They preserve distances, but are
/// too few to show the image. Model files store them, so their definition must never change.
///
/// Compression and scaling change those means by less than one gray level; a camera shift of 2
/// pixels in 640 changes them by more. A sign hash would not distinguish the frames of a video.
public final class ImageFingerprint {
  private static final int GRID_SIZE = 16;
  private static final int CELL_COUNT = GRID_SIZE * GRID_SIZE;
  private static final int PROJECTION_COUNT = 32;

  /// The maximum difference between the [#getSum] values of two matching fingerprints.
  public static final int MAX_SUM_DIFFERENCE = 2 * CELL_COUNT;

  /// The maximum standard deviation of the cell differences of one image, in gray levels.
  private static final double MAX_DEVIATION = 0.7;

  /// A JPEG is decoded at a reduced scale that leaves at least this width and height, in pixels.
  private static final int MIN_DECODED_SIZE = 6 * GRID_SIZE;

  private final short[] projections;

  /// @param bytes as [#toBytes] returned them
  public ImageFingerprint(byte[] bytes) {
    projections = new short[PROJECTION_COUNT];
    ByteBuffer.wrap(bytes).asShortBuffer().get(projections);
  }

  /// The fingerprints of the image in its 8 orientations, the upright one first. Some programs drop
  /// the EXIF orientation.
  public static List<ImageFingerprint> readOrientations(Path file) {
    Image image = ImageCodec.read(file, ImageFingerprint::getDecodedSize);
    byte[] cells =
        MatConversions.callInPointerScope(() -> {
          Mat luma = new Mat();
          cvtColor(MatConversions.toMat(image), luma, COLOR_RGB2GRAY);
          Mat means = new Mat();
          resize(luma, means, new Size(GRID_SIZE, GRID_SIZE), 0, 0, INTER_AREA);
          byte[] values = new byte[CELL_COUNT];
          means.data().get(values);
          return values;
        });
    return IntStream.range(0, 8).mapToObj(flags -> projectCells(cells, flags)).toList();
  }

  private static ImageSize getDecodedSize(ImageSize size) {
    int maxDivisor = Math.min(size.width(), size.height()) / MIN_DECODED_SIZE;
    int divisor = Integer.highestOneBit(Math.clamp(maxDivisor, 1, 8));
    return new ImageSize(size.width() / divisor, size.height() / divisor);
  }

  public byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(Short.BYTES * PROJECTION_COUNT);
    bytes.asShortBuffer().put(projections);
    return bytes.array();
  }

  /// The sum of the cells less 128 each, by which fingerprints can be indexed.
  public int getSum() {
    return projections[0];
  }

  /// Whether both are of one image in one orientation, apart from compression and scale.
  public boolean matches(ImageFingerprint other) {
    double squareSum = 0;
    for (int k = 1; k < PROJECTION_COUNT; k++) {
      squareSum += Math.pow(projections[k] - other.projections[k], 2);
    }
    double variance = squareSum / (PROJECTION_COUNT - 1) / CELL_COUNT;
    return Math.abs(getSum() - other.getSum()) <= MAX_SUM_DIFFERENCE
        && variance <= MAX_DEVIATION * MAX_DEVIATION;
  }

  /// Projects onto the first Walsh functions of a pseudorandom permutation of the cells.
  ///
  /// @param flags its bits mirror x, mirror y, and transpose
  private static ImageFingerprint projectCells(byte[] cells, int flags) {
    ImageFingerprint fingerprint = new ImageFingerprint(new byte[Short.BYTES * PROJECTION_COUNT]);
    // The powers of 3 modulo 257 are each of 1 to 256 once.
    for (int index = 0, power = 1; index < CELL_COUNT; index++, power = 3 * power % 257) {
      int x = (flags & 1) == 0 ? index % GRID_SIZE : GRID_SIZE - 1 - index % GRID_SIZE;
      int y = (flags & 2) == 0 ? index / GRID_SIZE : GRID_SIZE - 1 - index / GRID_SIZE;
      int luma = (cells[(flags & 4) == 0 ? y * GRID_SIZE + x : x * GRID_SIZE + y] & 255) - 128;
      for (int k = 0; k < PROJECTION_COUNT; k++) {
        fingerprint.projections[k] +=
            (short) (Integer.bitCount(k & (power - 1)) % 2 == 0 ? luma : -luma);
      }
    }
    return fingerprint;
  }
}
