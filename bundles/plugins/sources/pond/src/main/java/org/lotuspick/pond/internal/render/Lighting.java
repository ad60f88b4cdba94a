package org.lotuspick.pond.internal.render;

import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;

/// The lighting of a scene, which varies in cloud cover, color temperature and exposure.
///
/// @param sunDirection the unit vector toward the sun; z is up
/// @param directIntensity the intensity of the sun; `ambientIntensity` is that of the sky
/// @param redGain multiplies red and divides blue; above 1 for reddish light
public record Lighting(
    Vector3 sunDirection,
    double directIntensity,
    double ambientIntensity,
    double redGain,
    FloatRgb skyColor,
    FloatRgb waterColor) {
  public static Lighting createRandom(RandomGenerator random) {
    double azimuth = random.nextDouble(2 * Math.PI);
    double clearSkyFraction = random.nextDouble();
    double exposure = random.nextDouble(0.85, 1.2);
    return new Lighting(
        new Vector3(Math.cos(azimuth), Math.sin(azimuth), random.nextDouble(0.6, 2.2)).normalize(),
        exposure * (0.2 + 0.5 * clearSkyFraction),
        exposure * (0.92 - 0.24 * clearSkyFraction),
        random.nextDouble(0.95, 1.1),
        FloatRgb.of(0xc8dce8).lerp(FloatRgb.of(0x9cc4ec), clearSkyFraction).times(exposure),
        FloatRgb.of(0x16443e).lerp(FloatRgb.of(0x3c5434), random.nextDouble()).times(exposure));
  }

  /// Returns the shaded color of a vertex as seen from `cameraPosition`.
  FloatRgb shadeVertex(SurfaceMesh mesh, int vertexIndex, Vector3 cameraPosition) {
    Vector3 point = mesh.positions[vertexIndex];
    Vector3 viewVector = cameraPosition.minus(point);
    double distance = viewVector.norm();
    Vector3 normal =
        mesh.normals[vertexIndex].times(Math.signum(mesh.normals[vertexIndex].dot(viewVector)));
    double sunCosine = normal.dot(sunDirection);
    double diffuseLight = directIntensity * getSunVisibility(point) * Math.max(0, sunCosine);
    double transmittedLight =
        mesh.material.translucency
            * (directIntensity * Math.max(0, -sunCosine) + 0.4 * Math.max(0, -normal.z()));
    double ambientOcclusion = Math.min(1, 0.72 + 0.3 * point.z());
    double illumination =
        ambientOcclusion * ambientIntensity * (0.78 + 0.26 * normal.z()) + diffuseLight;
    double specularCosine =
        Math.max(
            0, (2 * sunCosine * normal.dot(viewVector) - sunDirection.dot(viewVector)) / distance);
    double fresnelTerm = 1 - normal.dot(viewVector) / distance;
    double reflectance =
        mesh.material.gloss
            * (3 * diffuseLight * specularCosine * specularCosine * specularCosine
                + fresnelTerm * fresnelTerm * Math.max(0, normal.z()));
    FloatRgb baseColor = mesh.colors[vertexIndex];
    return new FloatRgb(
            baseColor.red() * (illumination + 1.15 * transmittedLight) * redGain,
            baseColor.green() * (illumination + transmittedLight),
            baseColor.blue() * (illumination + 0.45 * transmittedLight) / redGain)
        .lerp(skyColor, reflectance + getHazeFraction(distance));
  }

  static double getHazeFraction(double distance) {
    return Math.min(0.25, 0.016 * distance);
  }

  /// Approximates canopy shadows with noise; the shadowed fraction grows as `point` gets lower.
  private double getSunVisibility(Vector3 point) {
    Vector3 waterProjection = point.minus(sunDirection.times(point.z() / sunDirection.z()));
    return Math.clamp(
        4 * ValueNoise.sample(3 * waterProjection.x() + 99, 3 * waterProjection.y() + 99)
            - 1.6
            + 1.3 * point.z(),
        0.1,
        1);
  }
}
