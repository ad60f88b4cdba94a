package org.lotuspick.training.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.LocalBranch;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.TrainableModel;

/// A training graph whose feature maps marked by [LossIoNames#SPARSE_PREFIX] are computed only on
/// the tiles that the loss reads.
///
/// Batch norm in those layers computes its statistics over the tiles. Inference also reads these
/// maps only at objects, so the running statistics match.
///
/// @param prototypeGrid null if the prototypes are dense or absent
/// @param featureMapGrids for the other marked feature maps
record SparseGraph(Graph graph, @Nullable TileGrid prototypeGrid, List<TileGrid> featureMapGrids) {
  /// On a smaller feature map, the tile margins cost about as much as the skipped tiles save.
  private static final int MIN_MAP_SIZE = 4 * LocalBranch.TILE_SIZE;

  static SparseGraph create(TrainableModel network) {
    Graph denseGraph = GraphOptimizer.fuseUpsampling(network.trainingGraph());
    int[] consumerCounts = new int[denseGraph.nodes().size()];
    denseGraph
        .nodes()
        .forEach(node -> node.inputs().forEach(inputIndex -> consumerCounts[inputIndex]++));
    int prototypeMarkerIndex = denseGraph.outputs().getOrDefault(LossIoNames.SPARSE_PROTOTYPES, -1);

    // Branches with the same geometry share one grid, and therefore one gather of their input.
    Map<LocalBranch, TileGrid> featureMapGrids = new HashMap<>();
    Map<Integer, TileGrid> gridsByMarker = new HashMap<>();
    denseGraph
        .outputs()
        .forEach((name, markerIndex) -> {
          if (name.startsWith(LossIoNames.SPARSE_PREFIX)) {
            int outputIndex = denseGraph.nodes().get(markerIndex).inputs().getFirst();
            LocalBranch branch =
                LocalBranch.find(denseGraph, outputIndex, index -> consumerCounts[index] > 1);
            TileGrid grid = new TileGrid(name, branch, network.metadata().size() / branch.stride());
            if (branch.layerCount() > 0 && grid.inputSize() >= MIN_MAP_SIZE) {
              gridsByMarker.put(
                  markerIndex,
                  markerIndex == prototypeMarkerIndex
                      ? grid
                      : featureMapGrids.computeIfAbsent(branch, _ -> grid));
            }
          }
        });

    Graph sparseGraph =
        denseGraph.rewriteNodes((builder, index, op, inputs) -> {
          TileGrid grid = gridsByMarker.get(index);
          if (grid == null) {
            return builder.apply(op, inputs);
          }
          Tensor featureMap = inputs.getFirst();
          return index == prototypeMarkerIndex
              ? grid.applyToTiles(featureMap)
              : grid.applyToMap(featureMap);
        });
    return new SparseGraph(
        sparseGraph.selectOutputs(
            sparseGraph.outputs().keySet().stream()
                .filter(name -> !name.startsWith(LossIoNames.SPARSE_PREFIX))
                .toList()),
        gridsByMarker.get(prototypeMarkerIndex),
        List.copyOf(featureMapGrids.values()));
  }

  /// The maximum number of rows that one image's cell indices address.
  int countRowsPerImage() {
    return Stream.concat(Stream.ofNullable(prototypeGrid), featureMapGrids.stream())
        .mapToInt(grid -> grid.getPaddedOutputSize() * grid.getPaddedOutputSize())
        .reduce(1, Math::max);
  }
}
