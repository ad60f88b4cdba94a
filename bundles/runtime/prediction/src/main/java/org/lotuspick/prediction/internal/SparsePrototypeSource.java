package org.lotuspick.prediction.internal;

import static org.lotuspick.prediction.internal.PrototypeBranch.FEATURES;
import static org.lotuspick.prediction.internal.PrototypeBranch.PATCHES;
import static org.lotuspick.prediction.internal.PrototypeBranch.ROW_INDICES;
import static org.lotuspick.prediction.internal.PrototypeBranch.VALID_MASK;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.vision.Image;
import org.lotuspick.model.LocalBranch;

/// Runs the prototype branch on the requested patches only.
record SparsePrototypeSource(LocalBranch layers, CompiledGraph patchGraph)
    implements PrototypeSource {
  /// Patches run with only these two batch sizes, since an engine compiles a plan for each.
  private static final int LARGE_BATCH_SIZE = 32;

  private static final int SMALL_BATCH_SIZE = 4;

  @Override
  public Prototypes openPrototypes(CompiledGraph.GraphOutputs outputs, Image inputImage) {
    GridRegion featureGrid =
        new GridRegion(
            0, 0, inputImage.width() / layers.stride(), inputImage.height() / layers.stride());
    return new Prototypes(
        featureGrid.scale(layers.upsampleFactor()),
        layers.getOutputTileSize(),
        regions -> computePatches(regions, featureGrid, outputs.getDeviceTensor(FEATURES)));
  }

  private Map<GridRegion, Patch> computePatches(
      List<GridRegion> requiredRegions, GridRegion featureGrid, InputValue features) {
    Map<GridRegion, Patch> patches = new HashMap<>();
    while (patches.size() < requiredRegions.size()) {
      List<GridRegion> remainingRegions =
          requiredRegions.subList(patches.size(), requiredRegions.size());
      int batchSize =
          remainingRegions.size() >= LARGE_BATCH_SIZE ? LARGE_BATCH_SIZE : SMALL_BATCH_SIZE;
      List<GridRegion> patchRegions =
          remainingRegions.subList(0, Math.min(batchSize, remainingRegions.size()));
      float[] values = runPatchBatch(patchRegions, batchSize, featureGrid, features);
      for (int i = 0; i < patchRegions.size(); i++) {
        patches.put(patchRegions.get(i), new Patch(values, values.length / batchSize * i));
      }
    }
    return patches;
  }

  private float[] runPatchBatch(
      List<GridRegion> patchRegions, int batchSize, GridRegion featureGrid, InputValue features) {
    List<Integer> shape =
        List.of(batchSize, layers.getPaddedTileSize(), layers.getPaddedTileSize());
    HostTensor indices = HostTensor.createZeros(shape);
    HostTensor mask = HostTensor.createZeros(shape);
    for (int i = 0; i < patchRegions.size(); i++) {
      int left = patchRegions.get(i).x1() / layers.upsampleFactor();
      int top = patchRegions.get(i).y1() / layers.upsampleFactor();
      layers.writeTile(
          indices.values(), mask.values(), i, left, top, featureGrid.x2(), featureGrid.y2(), 0);
    }
    Map<String, InputValue> inputs =
        Map.of(FEATURES, features, ROW_INDICES, indices, VALID_MASK, mask);
    try (CompiledGraph.GraphOutputs outputs = patchGraph.run(inputs)) {
      return outputs.readOutput(PATCHES).values();
    }
  }
}
