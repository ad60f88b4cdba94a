package org.lotuspick.training.internal;

import static org.lotuspick.model.LocalBranch.TILE_SIZE;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.model.LocalBranch;

/// The tiles that a branch of a training graph can run on, and the graph inputs that select them.
///
/// @param inputPrefix the prefix of those inputs' names
/// @param inputSize the width and height of the branch's input, in cells
record TileGrid(String inputPrefix, LocalBranch branch, int inputSize) {
  /// Batch norm needs a sample of the feature map even if a batch has few or no objects.
  private static final int MIN_TILE_COUNT = 16;

  /// The branch that ends in `output`, as tiles x channels x height x width.
  Tensor applyToTiles(Tensor output) {
    GraphBuilder graphBuilder = output.graph();
    int paddedSize = branch.getPaddedTileSize();
    return branch.applyToTiles(
        output,
        LocalBranch.toRows(branch.getInput(output)),
        graphBuilder.addInput(
            inputPrefix + "/cells", ShapeInference.DYNAMIC, paddedSize, paddedSize),
        graphBuilder.addInput(
            inputPrefix + "/inside", ShapeInference.DYNAMIC, paddedSize, paddedSize));
  }

  /// Like [#applyToTiles], as a full feature map whose unselected cells repeat tile values.
  Tensor applyToMap(Tensor output) {
    Tensor rowIndices =
        output
            .graph()
            .addInput(
                inputPrefix + "/rows", ShapeInference.DYNAMIC, getOutputSize(), getOutputSize());
    return LocalBranch.toRows(applyToTiles(output)).take(0, rowIndices).permute(0, 3, 1, 2);
  }

  /// Selects the tiles that the windows overlap, and pads the selection with evenly spaced tiles.
  ///
  /// @param windowsByImage for each image, in input pixels
  TileSelection selectTiles(List<List<Box>> windowsByImage) {
    int tileCount = windowsByImage.size() * getTilesPerAxis() * getTilesPerAxis();
    BitSet selectedTiles = new BitSet(tileCount);
    double tileSizePixels = TILE_SIZE * branch.stride();
    for (int imageIndex = 0; imageIndex < windowsByImage.size(); imageIndex++) {
      for (Box window : windowsByImage.get(imageIndex)) {
        int left = clampTileIndex(Math.floor(window.x1() / tileSizePixels));
        int right = clampTileIndex(Math.ceil(window.x2() / tileSizePixels));
        int bottom = clampTileIndex(Math.ceil(window.y2() / tileSizePixels));
        for (int y = clampTileIndex(Math.floor(window.y1() / tileSizePixels)); y < bottom; y++) {
          int rowStart = (imageIndex * getTilesPerAxis() + y) * getTilesPerAxis();
          selectedTiles.set(rowStart + left, rowStart + right);
        }
      }
    }
    BitSet unselectedTiles = (BitSet) selectedTiles.clone();
    unselectedTiles.flip(0, tileCount);
    int[] candidateIndices = unselectedTiles.stream().toArray();
    int paddingCount =
        Math.min(tileCount, roundUpTileCount(selectedTiles.cardinality()))
            - selectedTiles.cardinality();
    for (int i = 0; i < paddingCount; i++) {
      selectedTiles.set(
          candidateIndices[(int) ((i + 0.5) * candidateIndices.length / paddingCount)]);
    }
    return new TileSelection(windowsByImage.size(), selectedTiles.stream().toArray());
  }

  /// The selected tiles of one batch.
  final class TileSelection {
    private final int imageCount;
    private final int[] tileIndices;

    /// For each selected tile, its index in [#tileIndices]; for the other tiles, any valid index.
    private final int[] selectionIndices;

    private TileSelection(int imageCount, int[] tileIndices) {
      this.imageCount = imageCount;
      this.tileIndices = tileIndices;
      selectionIndices = new int[imageCount * getTilesPerAxis() * getTilesPerAxis()];
      // Distributed evenly, because a GPU serializes gradient additions to the same address.
      Arrays.setAll(selectionIndices, tileIndex -> tileIndex % tileIndices.length);
      for (int i = 0; i < tileIndices.length; i++) {
        selectionIndices[tileIndices[i]] = i;
      }
    }

    /// The index of an output cell among the rows of [#applyToTiles].
    int getRowIndex(int imageIndex, int x, int y) {
      int tileSize = branch.getOutputTileSize();
      int tileIndex =
          (imageIndex * getTilesPerAxis() + y / tileSize) * getTilesPerAxis() + x / tileSize;
      return (selectionIndices[tileIndex] * tileSize + y % tileSize) * tileSize + x % tileSize;
    }

    /// The graph inputs of [#applyToTiles].
    Map<String, HostTensor> createTileInputs() {
      HostTensor cellIndices =
          HostTensor.createZeros(
              List.of(tileIndices.length, branch.getPaddedTileSize(), branch.getPaddedTileSize()));
      HostTensor validMask = HostTensor.createZeros(cellIndices.shape());
      for (int i = 0; i < tileIndices.length; i++) {
        int tileRow = tileIndices[i] / getTilesPerAxis();
        int left = tileIndices[i] % getTilesPerAxis() * TILE_SIZE;
        int top = tileRow % getTilesPerAxis() * TILE_SIZE;
        int firstRowIndex = tileRow / getTilesPerAxis() * inputSize * inputSize;
        branch.writeTile(
            cellIndices.values(),
            validMask.values(),
            i,
            left,
            top,
            inputSize,
            inputSize,
            firstRowIndex);
      }
      return Map.of(inputPrefix + "/cells", cellIndices, inputPrefix + "/inside", validMask);
    }

    /// The additional graph inputs of [#applyToMap].
    Map<String, HostTensor> createMapInputs() {
      int outputSize = getOutputSize();
      HostTensor rowIndices = HostTensor.createZeros(List.of(imageCount, outputSize, outputSize));
      for (int i = 0; i < rowIndices.values().length; i++) {
        rowIndices.values()[i] =
            getRowIndex(i / (outputSize * outputSize), i % outputSize, i / outputSize % outputSize);
      }
      return Map.of(inputPrefix + "/rows", rowIndices);
    }
  }

  /// Rounds to four buckets per power of two, because an engine prepares kernels for each shape.
  private static int roundUpTileCount(int tileCount) {
    int clampedTileCount = Math.max(MIN_TILE_COUNT, tileCount);
    int step = Integer.highestOneBit(clampedTileCount) / 4;
    return Math.ceilDiv(clampedTileCount, step) * step;
  }

  /// The width and height of all tile outputs combined, in output cells.
  int getPaddedOutputSize() {
    return getTilesPerAxis() * branch.getOutputTileSize();
  }

  private int getOutputSize() {
    return inputSize * branch.upsampleFactor();
  }

  private int getTilesPerAxis() {
    return Math.ceilDiv(inputSize, TILE_SIZE);
  }

  private int clampTileIndex(double index) {
    return Math.clamp((long) index, 0, getTilesPerAxis());
  }
}
