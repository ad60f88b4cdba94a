package org.lotuspick.prediction.internal;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.vision.Image;

/// Provides an image's mask prototypes as square patches, so that only those under a box are read.
interface PrototypeSource {
  /// A patch's prototypes x rows x columns, stored consecutively in `values` from `offset`.
  record Patch(float[] values, int offset) {}

  /// The prototypes of one image.
  ///
  /// @param grid covers the network's input
  /// @param patchSize in cells of `grid`
  /// @param patchReader returns the patches of grid-aligned squares of `patchSize`
  record Prototypes(
      GridRegion grid,
      int patchSize,
      Function<List<GridRegion>, Map<GridRegion, Patch>> patchReader) {}

  /// The result is valid until `outputs` is closed.
  Prototypes openPrototypes(CompiledGraph.GraphOutputs outputs, Image inputImage);
}
