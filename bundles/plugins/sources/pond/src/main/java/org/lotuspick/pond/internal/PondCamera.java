package org.lotuspick.pond.internal;

import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.GroundTruth;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Rotation;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.PinholeCamera;
import org.lotuspick.pond.internal.render.RenderBuffers;
import org.lotuspick.pond.internal.render.Renderer;
import org.lotuspick.pond.internal.scene.PondScene;

/// A simulated RGB-D camera that renders scenes into frames.
record PondCamera(
    int width, int height, GroundTruthGenerator groundTruthGenerator, ScenePreset preset) {
  private double getFocalLength() {
    return width * preset.depthModel.focalLength / 1280;
  }

  /// Returns the camera after drifting for `elapsedSeconds`. It stays within 15 cm of its initial
  /// position, or 15 mm at close range, and has no offset at time 0.
  PinholeCamera createPinholeCamera(PondScene scene, double elapsedSeconds) {
    Vector3 drift =
        new Vector3(
                0.12 * Math.sin(0.9 * elapsedSeconds),
                0.05 * Math.sin(0.5 * elapsedSeconds),
                0.04 * Math.sin(1.3 * elapsedSeconds))
            .times(preset.driftScale);
    Vector3 position = scene.cameraPosition().plus(drift);
    Vector3 target = scene.cameraTarget().plus(drift.times(0.4));
    double roll = 0.05 * Math.sin(0.7 * elapsedSeconds);
    return PinholeCamera.lookAt(position, target, roll, width, height, getFocalLength());
  }

  /// @param noiseRandom generates the noise of the color and depth sensors
  Frame captureFrame(
      String frameName, PondScene scene, PinholeCamera pinholeCamera, RandomGenerator noiseRandom) {
    RenderBuffers buffers =
        Renderer.renderScene(scene.meshes(), scene.lighting(), pinholeCamera, noiseRandom);
    double focalLength = getFocalLength();
    var intrinsics =
        new Intrinsics(
            width, height, focalLength, focalLength, (width - 1) / 2.0, (height - 1) / 2.0);
    short[] depthValues = preset.depthModel.simulateDepth(buffers, focalLength, noiseRandom);
    DepthImage depthImage = new DepthImage(intrinsics, preset.depthModel.depthUnit, depthValues);
    GroundTruth truth = groundTruthGenerator.generateGroundTruth(scene, pinholeCamera, buffers);
    return new Frame(frameName, buffers.colorImage(), intrinsics, depthImage, null, null, truth);
  }

  /// The flange frame is the camera frame. The base is at z = 0 below the initial camera position.
  static Pose computeArmPose(PondScene scene, PinholeCamera camera) {
    Vector3 basePosition = new Vector3(scene.cameraPosition().x(), scene.cameraPosition().y(), 0);
    return new Pose(
        camera.position().minus(basePosition),
        Rotation.fromAxes(camera.rightAxis(), camera.downAxis(), camera.forwardAxis()));
  }
}
