package org.lotuspick.localization;

import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.vision.Point;

/// Reprojects a depth image into the color camera. Each depth sample covers the color pixels in its
/// footprint, with a z-buffer test. There is no interpolation, so thin stalks are preserved.
public final class DepthAlignment {
  /// A small overlap closes the gaps between the footprints of adjacent depth samples.
  private static final double OVERLAP_PIXELS = 0.05;

  private @Nullable Intrinsics cachedIntrinsics;

  /// x and y, at z = 1, of each depth pixel's ray, by row.
  private float[][] raysX = new float[0][];

  private float[][] raysY = new float[0][];

  /// Returns `depthImage` on the color camera's pixel grid, measured along that camera's optical
  /// axis.
  public DepthImage align(DepthImage depthImage, Intrinsics colorIntrinsics) {
    if (depthImage.isAlignedTo(colorIntrinsics)) {
      return depthImage;
    }
    Intrinsics depthIntrinsics = depthImage.intrinsics();
    if (!depthIntrinsics.equals(cachedIntrinsics)) {
      computeRays(depthIntrinsics);
    }
    short[] alignedValues = new short[colorIntrinsics.width() * colorIntrinsics.height()];
    RowProjector projector = new RowProjector(depthImage, colorIntrinsics);
    for (int y = 0; y < depthIntrinsics.height(); y++) {
      projector.transformRow(y, raysX[y], raysY[y]);
      projector.projectRow();
      projector.rasterizeRow(alignedValues);
    }
    return new DepthImage(colorIntrinsics, depthImage.depthScale(), alignedValues);
  }

  private void computeRays(Intrinsics depthIntrinsics) {
    raysX = new float[depthIntrinsics.height()][depthIntrinsics.width()];
    raysY = new float[depthIntrinsics.height()][depthIntrinsics.width()];
    for (int y = 0; y < depthIntrinsics.height(); y++) {
      for (int x = 0; x < depthIntrinsics.width(); x++) {
        Vector3 ray = depthIntrinsics.deproject(new Point(x + 0.5, y + 0.5), 1);
        raysX[y][x] = (float) ray.x();
        raysY[y][x] = (float) ray.y();
      }
    }
    cachedIntrinsics = depthIntrinsics;
  }

  /// Projects one row of depth samples into the color image. Each step is a simple loop over
  /// arrays, which the JIT compiler can vectorize.
  private static final class RowProjector {
    private final DepthImage depthImage;
    private final Intrinsics colorIntrinsics;
    private final boolean hasDistortion;
    private final Vector3 xAxis;
    private final Vector3 yAxis;
    private final Vector3 zAxis;
    private final Vector3 translation;
    private final float[] depthSamples;

    /// Color camera coordinates in raw depth units; after projection x and y are in pixels.
    private final float[] x;

    private final float[] y;
    private final float[] z;
    private final int[] startColumns;
    private final int[] endColumns;
    private final int[] startRows;
    private final int[] endRows;
    private final int[] transformedDepths;

    RowProjector(DepthImage depthImage, Intrinsics colorIntrinsics) {
      this.depthImage = depthImage;
      this.colorIntrinsics = colorIntrinsics;
      hasDistortion = colorIntrinsics.distortion().hasDistortion();
      Rotation rotation = depthImage.depthToColor().orientation();
      xAxis = rotation.apply(new Vector3(1, 0, 0));
      yAxis = rotation.apply(new Vector3(0, 1, 0));
      zAxis = rotation.apply(new Vector3(0, 0, 1));
      translation = depthImage.depthToColor().position().times(1 / depthImage.depthScale());
      depthSamples = new float[depthImage.intrinsics().width()];
      x = new float[depthSamples.length];
      y = new float[depthSamples.length];
      z = new float[depthSamples.length];
      startColumns = new int[depthSamples.length];
      endColumns = new int[depthSamples.length];
      startRows = new int[depthSamples.length];
      endRows = new int[depthSamples.length];
      transformedDepths = new int[depthSamples.length];
    }

    void transformRow(int rowIndex, float[] raysX, float[] raysY) {
      short[] depthValues = depthImage.values();
      for (int i = 0, rowOffset = rowIndex * depthSamples.length; i < depthSamples.length; i++) {
        depthSamples[i] = Short.toUnsignedInt(depthValues[rowOffset + i]);
      }
      transformCoordinate(raysX, raysY, Vector3::x, x);
      transformCoordinate(raysX, raysY, Vector3::y, y);
      transformCoordinate(raysX, raysY, Vector3::z, z);
    }

    private void transformCoordinate(
        float[] raysX, float[] raysY, ToDoubleFunction<Vector3> coordinate, float[] coordinates) {
      float coefficientX = (float) coordinate.applyAsDouble(xAxis);
      float coefficientY = (float) coordinate.applyAsDouble(yAxis);
      float coefficientZ = (float) coordinate.applyAsDouble(zAxis);
      float offset = (float) coordinate.applyAsDouble(translation);
      for (int i = 0; i < coordinates.length; i++) {
        coordinates[i] =
            (coefficientX * raysX[i] + coefficientY * raysY[i] + coefficientZ) * depthSamples[i]
                + offset;
      }
    }

    void projectRow() {
      if (!hasDistortion) {
        projectCoordinate(x, (float) colorIntrinsics.fx(), (float) colorIntrinsics.cx() + 0.5f);
        projectCoordinate(y, (float) colorIntrinsics.fy(), (float) colorIntrinsics.cy() + 0.5f);
        return;
      }
      for (int i = 0; i < x.length; i++) {
        // Far outside the image the distortion polynomial is not monotonic and maps samples inside.
        if (Math.abs(x[i]) * colorIntrinsics.fx() < 0.75 * colorIntrinsics.width() * z[i]
            && Math.abs(y[i]) * colorIntrinsics.fy() < 0.75 * colorIntrinsics.height() * z[i]) {
          Point pixel = colorIntrinsics.project(new Vector3(x[i], y[i], z[i]));
          x[i] = (float) pixel.x();
          y[i] = (float) pixel.y();
        } else {
          depthSamples[i] = 0;
        }
      }
    }

    private void projectCoordinate(float[] coordinates, float focalLength, float principalPoint) {
      for (int i = 0; i < coordinates.length; i++) {
        coordinates[i] = coordinates[i] / z[i] * focalLength + principalPoint;
      }
    }

    void rasterizeRow(short[] alignedValues) {
      int width = colorIntrinsics.width();
      int height = colorIntrinsics.height();
      double scaleX = colorIntrinsics.fx() / depthImage.intrinsics().fx();
      double scaleY = colorIntrinsics.fy() / depthImage.intrinsics().fy();
      computePixelRanges(x, scaleX, width, startColumns, endColumns);
      computePixelRanges(y, scaleY, height, startRows, endRows);
      for (int i = 0; i < z.length; i++) {
        transformedDepths[i] = (int) (z[i] + 0.5f);
      }
      for (int i = 0; i < z.length; i++) {
        int columnCount = endColumns[i] - startColumns[i];
        int depthValue = transformedDepths[i];
        if (columnCount > 0 && depthSamples[i] != 0 && depthValue > 0 && depthValue <= 0xffff) {
          for (int pixelIndex = startRows[i] * width + startColumns[i],
                  endIndex = endRows[i] * width;
              pixelIndex < endIndex;
              pixelIndex += width) {
            // Unrolled: the overhead of a loop of two or three iterations exceeds its work.
            writeMinDepth(alignedValues, pixelIndex, depthValue);
            writeMinDepth(alignedValues, pixelIndex + columnCount - 1, depthValue);
            if (columnCount > 2) {
              writeMinDepth(alignedValues, pixelIndex + 1, depthValue);
              for (int columnOffset = 2; columnOffset < columnCount - 1; columnOffset++) {
                writeMinDepth(alignedValues, pixelIndex + columnOffset, depthValue);
              }
            }
          }
        }
      }
    }

    /// Computes, along one axis, the range of color pixels whose centers each sample covers.
    ///
    /// @param scale color pixels per depth pixel
    private static void computePixelRanges(
        float[] centers, double scale, int imageSize, int[] startIndices, int[] endIndices) {
      float halfWidth = (float) (Math.max(0.5, scale / 2) + OVERLAP_PIXELS);
      toPixels(centers, 0.5f - halfWidth, imageSize, startIndices);
      toPixels(centers, 0.5f + halfWidth, imageSize, endIndices);
    }

    private static void toPixels(
        float[] coordinates, float offset, int imageSize, int[] pixelIndices) {
      for (int i = 0; i < coordinates.length; i++) {
        pixelIndices[i] = Math.max(0, Math.min(imageSize, (int) (coordinates[i] + offset)));
      }
    }

    private static void writeMinDepth(short[] alignedValues, int pixelIndex, int depthValue) {
      // Subtracting 1 wraps 0 (invalid depth) around to the maximum value.
      alignedValues[pixelIndex] =
          (short) (Math.min(depthValue - 1, (alignedValues[pixelIndex] - 1) & 0xffff) + 1);
    }
  }
}
