package org.lotuspick.pond.internal.render;

import java.util.Map;
import java.util.TreeMap;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;

/// The renderer's output, before depth noise. Each array has one value per pixel, row-major.
///
/// @param inverseDepth 1 / depth in meters; 0 for the sky
/// @param inverseDepthWithoutStalks the inverse depth rendered without stalks
/// @param objectIds the object ID of the visible mesh
public record RenderBuffers(
    Image colorImage, float[] inverseDepth, float[] inverseDepthWithoutStalks, short[] objectIds) {
  /// Returns the mask of visible pixels for each object ID except the background.
  public Map<Integer, Mask> computeMasks() {
    Map<Integer, Mask.Builder> builders = new TreeMap<>();
    for (int y = 0, width = colorImage.width(); y < colorImage.height(); y++) {
      for (int x = 0; x < width; x++) {
        int objectId = objectIds[y * width + x];
        if (objectId != SurfaceMesh.BACKGROUND_ID) {
          builders.computeIfAbsent(objectId, _ -> new Mask.Builder()).addRun(y, x, x + 1);
        }
      }
    }
    Map<Integer, Mask> masks = new TreeMap<>();
    builders.forEach((objectId, builder) -> masks.put(objectId, builder.build()));
    return masks;
  }
}
