package org.lotuspick.pond.internal;

import java.util.random.RandomGenerator;
import org.lotuspick.pond.internal.render.RenderBuffers;
import org.lotuspick.pond.internal.render.ValueNoise;

/// Converts ground-truth depth to the noisy, color-aligned depth that a RealSense camera reports.
enum DepthNoiseModel {
  D435(920, 0.001, 0.28, 10, 0, 0.002),
  /// The noise follows from a baseline of 18 mm and a disparity error of 0.1 pixels.
  D405(650, 0.0001, 0.07, 1, 0.0002, 0.0085);

  /// The angular width of a region of invalid depth on a stalk, in radians.
  private static final double DROPOUT_ANGULAR_WIDTH = 0.018;

  /// In pixels, at an image width of 1280.
  final double focalLength;

  /// In meters, as are the following fields.
  final double depthUnit;

  private final double minDepth;
  private final double maxDepth;
  private final double noiseFloor;

  /// The standard deviation at 1 m; it grows with the square of depth.
  private final double noiseCoefficient;

  DepthNoiseModel(
      double focalLength,
      double depthUnit,
      double minDepth,
      double maxDepth,
      double noiseFloor,
      double noiseCoefficient) {
    this.focalLength = focalLength;
    this.depthUnit = depthUnit;
    this.minDepth = minDepth;
    this.maxDepth = maxDepth;
    this.noiseFloor = noiseFloor;
    this.noiseCoefficient = noiseCoefficient;
  }

  short[] simulateDepth(RenderBuffers buffers, double imageFocalLength, RandomGenerator random) {
    int width = buffers.colorImage().width();
    float[] inverseDepth = buffers.inverseDepth();
    float[] backgroundInverseDepth = buffers.inverseDepthWithoutStalks();
    short[] rawDepth = new short[inverseDepth.length];
    double noiseOffsetX = random.nextDouble(64);
    double noiseOffsetY = random.nextDouble(64);
    double noiseScale = 1 / (DROPOUT_ANGULAR_WIDTH * imageFocalLength);
    for (int y = 0, i = 0; i < rawDepth.length; y++) {
      double v = y * noiseScale + noiseOffsetY;
      for (int x = 0; x < width; x++, i++) {
        double u = x * noiseScale + noiseOffsetX;
        double depth = 1 / inverseDepth[i];
        if (inverseDepth[i] > backgroundInverseDepth[i]) {
          if (ValueNoise.sample(u, v) < getStalkDropoutFraction(depth)) {
            depth =
                ValueNoise.sample(u / 2 + 31, v / 2 + 17) < 0.5 ? 0 : 1 / backgroundInverseDepth[i];
          }
        } else if (ValueNoise.sample(u + 13, v + 41) < 0.01 * depth) {
          depth = 0;
        }
        if (depth >= minDepth && depth <= maxDepth) {
          // Three uniform terms of variance 1/12 each; two are smooth, like stereo matching errors.
          float smoothNoise = ValueNoise.sample(2 * v, 2 * u) + ValueNoise.sample(4 * u + 7, 4 * v);
          double normalizedError = 2 * (smoothNoise + random.nextFloat() - 1.5);
          double deviation = noiseFloor + noiseCoefficient * depth * depth;
          rawDepth[i] = (short) ((depth + deviation * normalizedError) * (1 / depthUnit) + 0.5);
        }
      }
    }
    return rawDepth;
  }

  /// 1/3 up to a `depth` of 1 m, rising to over 1/2 at 2.2 m.
  private static double getStalkDropoutFraction(double depth) {
    return 1 / 3.0 + 0.2 * Math.max(0, depth - 1);
  }
}
