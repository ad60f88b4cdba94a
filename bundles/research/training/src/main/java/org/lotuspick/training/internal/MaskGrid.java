package org.lotuspick.training.internal;

import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.vision.Box;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.TrainingConfig;

/// The grid of prototype cells on which a network's mask targets are rasterized.
///
/// @param gridSize width and height, in cells
/// @param stride the size of a cell, in pixels
/// @param usesPaperCells see [TrainingConfig]
/// @param minBoxSize see [InferenceIoNames#MIN_BOX_SIZE]
public record MaskGrid(int gridSize, int stride, boolean usesPaperCells, double minBoxSize) {
  /// One object's mask, on the cells with `x1 <= column < x2` and `y1 <= row < y2`.
  ///
  /// @param coverage the fraction of each cell that the object covers, in row-major order
  /// @param weight of each cell in the object's loss
  record MaskTarget(int x1, int y1, int x2, int y2, float[] coverage, float weight) {}

  /// Null for a detector.
  public static @Nullable MaskGrid of(TrainableModel network) {
    Graph graph = network.inferenceGraph();
    Integer prototypeNodeIndex = graph.outputs().get(InferenceIoNames.PROTOTYPES);
    if (prototypeNodeIndex == null) {
      return null;
    }
    int inputSize = network.metadata().size();
    int gridSize = InferenceIoNames.inferShapes(graph, inputSize).get(prototypeNodeIndex).get(3);
    return new MaskGrid(
        gridSize,
        inputSize / gridSize,
        network.config().usesPaperCells(),
        InferenceIoNames.getMinBoxSize(graph));
  }

  MaskTarget rasterizeMask(Box box, Region region) {
    // Mask upsampling also reads the cells just outside the box, so those are supervised too.
    double startOffset = usesPaperCells ? 0 : -1.5;
    double endOffset = usesPaperCells ? 0 : 0.5;
    int x1 = toCellIndex(box.x1(), startOffset);
    int y1 = toCellIndex(box.y1(), startOffset);
    int x2 = toCellIndex(box.x2(), endOffset);
    int y2 = toCellIndex(box.y2(), endOffset);
    float[] coverage = region.computeCoverage(stride, x1, y1, x2, y2);
    double weight = usesPaperCells ? stride * stride / box.area() : 1.0 / coverage.length;
    return new MaskTarget(x1, y1, x2, y2, coverage, (float) weight);
  }

  /// The bounds of a target's cells, in pixels.
  Box getWindow(MaskTarget target) {
    return new Box(target.x1 * stride, target.y1 * stride, target.x2 * stride, target.y2 * stride);
  }

  private int toCellIndex(double coordinate, double offset) {
    return Math.clamp((long) Math.ceil(coordinate / stride + offset), 0, gridSize);
  }
}
