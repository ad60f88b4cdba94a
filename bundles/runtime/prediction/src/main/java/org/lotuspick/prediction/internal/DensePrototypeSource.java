package org.lotuspick.prediction.internal;

import java.util.stream.Collectors;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.vision.Image;
import org.lotuspick.model.InferenceIoNames;

/// Copies patches from the complete prototypes that a network outputs.
final class DensePrototypeSource implements PrototypeSource {
  private static final int PATCH_SIZE = 16;

  @Override
  public Prototypes openPrototypes(CompiledGraph.GraphOutputs outputs, Image inputImage) {
    HostTensor prototypes = outputs.readOutput(InferenceIoNames.PROTOTYPES);
    GridRegion grid = new GridRegion(0, 0, prototypes.shape().get(3), prototypes.shape().get(2));
    return new Prototypes(
        grid,
        PATCH_SIZE,
        regions ->
            regions.stream()
                .collect(
                    Collectors.toMap(
                        region -> region,
                        region -> copyPatch(prototypes, grid, region.intersect(grid)))));
  }

  private static Patch copyPatch(HostTensor prototypes, GridRegion grid, GridRegion region) {
    int prototypeCount = prototypes.shape().get(1);
    float[] values = new float[prototypeCount * PATCH_SIZE * PATCH_SIZE];
    for (int k = 0; k < prototypeCount; k++) {
      for (int y = 0; y < region.getHeight(); y++) {
        int sourceOffset = (k * grid.getHeight() + region.y1() + y) * grid.getWidth() + region.x1();
        int offset = (k * PATCH_SIZE + y) * PATCH_SIZE;
        System.arraycopy(prototypes.values(), sourceOffset, values, offset, region.getWidth());
      }
    }
    return new Patch(values, 0);
  }
}
