package org.lotuspick.pond.internal.scene;

import java.util.List;
import java.util.random.RandomGenerator;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.pond.internal.render.Lighting;
import org.lotuspick.pond.internal.render.SurfaceMesh;

/// A static pond scene, generated in front of the initial camera pose.
///
/// @param cameraPosition the initial camera position; the camera faces along y
/// @param cameraTarget the camera's look-at point
/// @param meshes all meshes, including those of `pods`
public record PondScene(
    Vector3 cameraPosition,
    Vector3 cameraTarget,
    Lighting lighting,
    List<Pod> pods,
    List<SurfaceMesh> meshes) {
  /// Object IDs from this value up are stalks of near leaves; lower IDs belong to pods.
  public static final int FIRST_LEAF_STALK_ID = 1000;

  public static PondScene createRandom(RandomGenerator random) {
    return new SceneGenerator(random).createScene();
  }

  /// Creates a scene of berry clusters, 0.07 to 0.3 m from the camera.
  public static PondScene createBerries(RandomGenerator random) {
    return new BerrySceneGenerator(random).createScene();
  }
}
