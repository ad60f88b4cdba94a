package org.lotuspick.pond.internal;

import java.util.random.RandomGenerator;
import org.lotuspick.pond.internal.scene.PondScene;

/// A type of scene with its matching camera model.
enum ScenePreset {
  LOTUS(DepthNoiseModel.D435, GroundTruthGenerator.PODS, 1),
  CLOSE_RANGE(DepthNoiseModel.D405, GroundTruthGenerator.BERRIES, 0.1);

  final DepthNoiseModel depthModel;

  /// The generator to use if the `ripeness` option is off.
  final GroundTruthGenerator groundTruthGenerator;

  /// The scale factor of the moving camera's drift.
  final double driftScale;

  ScenePreset(
      DepthNoiseModel depthModel, GroundTruthGenerator groundTruthGenerator, double driftScale) {
    this.depthModel = depthModel;
    this.groundTruthGenerator = groundTruthGenerator;
    this.driftScale = driftScale;
  }

  PondScene createScene(RandomGenerator random) {
    return switch (this) {
      case LOTUS -> PondScene.createRandom(random);
      case CLOSE_RANGE -> PondScene.createBerries(random);
    };
  }
}
