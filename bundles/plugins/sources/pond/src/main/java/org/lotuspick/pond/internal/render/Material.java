package org.lotuspick.pond.internal.render;

import java.util.function.DoubleBinaryOperator;

/// A surface's shading coefficients and texture: a disk of brightness factors that is mapped onto a
/// mesh with the mesh's first ring at the center.
public enum Material {
  /// Glossy and translucent, with bright veins that branch toward the rim.
  LEAF(
      0.16,
      0.5,
      (normalizedAngle, radius) -> {
        double perturbedAngle =
            normalizedAngle + 0.0025 * Math.sin(radius * 11 + 6 * Math.PI * normalizedAngle);
        double veinOffset = 0.9 * Math.max(0, radius - 0.62);
        return 1
            + 0.24
                * (1.2 - radius)
                * Math.max(
                    getRadialLineIntensity(perturbedAngle + veinOffset / 21, radius, 21),
                    getRadialLineIntensity(perturbedAngle - veinOffset / 21, radius, 21))
            - 0.04 * radius * Math.cos(42 * Math.PI * perturbedAngle);
      }),
  PETAL(
      0.03, 0.75, (normalizedAngle, _) -> 1 + 0.035 * Math.sin(normalizedAngle * 2 * Math.PI * 14)),
  /// The side surface of a pod.
  RIBBED(
      0.1,
      0,
      (normalizedAngle, radius) ->
          1 + 0.07 * radius * Math.sin(normalizedAngle * 2 * Math.PI * 23)),
  SMOOTH(0.12, 0, (_, _) -> 1),
  /// Too thin for a stereo camera to measure reliably.
  STALK(0.08, 0, (_, _) -> 1);

  static final int TEXTURE_SIZE = 384;

  final double gloss;
  final double translucency;

  @SuppressWarnings(
      "ImmutableEnumChecker") // Written only in the constructor; a list would box every texel.
  private final float[] texture = new float[TEXTURE_SIZE * TEXTURE_SIZE];

  Material(double gloss, double translucency, DoubleBinaryOperator brightnessFunction) {
    this.gloss = gloss;
    this.translucency = translucency;
    for (int y = 0; y < TEXTURE_SIZE; y++) {
      for (int x = 0; x < TEXTURE_SIZE; x++) {
        double dx = 2.0 * x / TEXTURE_SIZE - 1;
        double dy = 2.0 * y / TEXTURE_SIZE - 1;
        double noiseFactor =
            0.94
                + 0.06 * ValueNoise.sample(x / 24.0, y / 24.0)
                + 0.06 * ValueNoise.sample(x / 3.0, y / 3.0);
        double normalizedAngle = Math.atan2(dy, dx) / (2 * Math.PI);
        double brightness =
            brightnessFunction.applyAsDouble(normalizedAngle, Math.sqrt(dx * dx + dy * dy));
        texture[y * TEXTURE_SIZE + x] = (float) (noiseFactor * brightness);
      }
    }
  }

  float sampleTexture(float x, float y) {
    return texture[Math.max(0, Math.min(texture.length - 1, ((int) y) * TEXTURE_SIZE + (int) x))];
  }

  /// 1 on `lineCount` thin radial lines, falling to 0 with the distance from them.
  private static double getRadialLineIntensity(
      double normalizedAngle, double radius, int lineCount) {
    double phase = normalizedAngle * lineCount;
    double lineDistance = Math.abs(phase - Math.rint(phase)) * 2 * Math.PI * radius / lineCount;
    return Math.max(0, 1 - lineDistance / 0.013);
  }
}
