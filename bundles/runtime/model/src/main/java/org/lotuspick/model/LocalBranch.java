package org.lotuspick.model;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// A chain of layers in which each output pixel has a small receptive field in the chain's input.
/// It can therefore run on square tiles, only where its output is read.
///
/// A tile starts with a margin, which each convolution consumes instead of padding. Pixels outside
/// the image are zeroed before each, so the results equal those on the full feature map.
///
/// @param inputNodeIndex the index of the node that the first layer reads
/// @param stride image pixels per pixel of the input feature map
/// @param upsampleFactor the ratio of the output resolution to the input resolution
/// @param margin in pixels of the input feature map
public record LocalBranch(
    int inputNodeIndex, int layerCount, int stride, int upsampleFactor, int margin) {
  /// The size of a tile without its margin, in pixels of the input feature map.
  public static final int TILE_SIZE = 8;

  private static final int PROBE_IMAGE_SIZE = 1024;

  /// Traverses backward from `outputNodeIndex` while the layers are local and not shared.
  ///
  /// @param isShared whether the node at an index is also needed as a full feature map
  public static LocalBranch find(Graph graph, int outputNodeIndex, IntPredicate isShared) {
    BitSet inputDependentNodes = graph.findDownstreamNodes(Op.Input.class::isInstance);
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, PROBE_IMAGE_SIZE);
    int nodeIndex = outputNodeIndex;
    int layerCount = 0;
    int margin = 0;
    while (!isShared.test(nodeIndex)
        && isLocal(graph.nodes().get(nodeIndex), inputDependentNodes, shapes)) {
      Graph.Node node = graph.nodes().get(nodeIndex);
      margin =
          switch (node.op()) {
            case Op.Conv conv -> margin + conv.padding();
            case Op.TransposedConv conv -> Math.ceilDiv(margin, 2) + conv.padding();
            case Op.Upsample(int factor) -> Math.ceilDiv(margin, factor);
            default -> margin;
          };
      layerCount++;
      nodeIndex = node.inputs().getFirst();
    }
    int inputWidth = shapes.get(nodeIndex).get(3);
    int upsampleFactor = shapes.get(outputNodeIndex).get(3) / inputWidth;
    int stride = PROBE_IMAGE_SIZE / inputWidth;
    return new LocalBranch(nodeIndex, layerCount, stride, upsampleFactor, margin);
  }

  /// Flattens a feature map to one row of channels per pixel, in batch, y, x order.
  public static Tensor toRows(Tensor featureMap) {
    return featureMap.permute(0, 2, 3, 1).flatten(0, 2);
  }

  /// The size of a tile with its margin, in pixels of the input feature map.
  public int getPaddedTileSize() {
    return TILE_SIZE + 2 * margin;
  }

  /// The size of a tile's output, in pixels of the output feature map.
  public int getOutputTileSize() {
    return TILE_SIZE * upsampleFactor;
  }

  /// The input of the branch that ends in `output`.
  public Tensor getInput(Tensor output) {
    return layerCount == 0 ? output : listLayers(output).getFirst().inputs().getFirst();
  }

  /// Repeats the layers that end in `output` on tiles.
  ///
  /// @param rows the branch's input, as [#toRows] arranges it
  /// @param rowIndices tiles x [#getPaddedTileSize] x [#getPaddedTileSize]: each pixel's index in
  ///   `rows`
  /// @param validMask the same shape: 1 for a pixel inside the image, else 0
  /// @return tiles x channels x [#getOutputTileSize] x [#getOutputTileSize]
  public Tensor applyToTiles(Tensor output, Tensor rows, Tensor rowIndices, Tensor validMask) {
    Tensor x = rows.take(0, rowIndices).permute(0, 3, 1, 2);
    if (getInput(output).op() instanceof Op.Quantize quantize) {
      x = x.apply(quantize);
    }
    Tensor mask = validMask.unsqueeze(1);
    for (Tensor layer : listLayers(output)) {
      Tensor[] weights = layer.inputs().stream().skip(1).toArray(Tensor[]::new);
      mask = cropCenter(mask, x.shape().get(2));
      switch (layer.op()) {
        case Op.Conv(int _, int padding, int groups) when padding > 0 ->
            x = applyMask(x, mask).apply(new Op.Conv(1, 0, groups), weights);
        case Op.TransposedConv(int _, int padding) -> {
          // Drops the output pixels that depend on pixels beyond the tile.
          x =
              (padding > 0 ? applyMask(x, mask) : x)
                  .apply(new Op.TransposedConv(2, 3 * padding), weights);
          mask = mask.upsample(2);
        }
        case Op.Upsample upsample -> {
          x = x.apply(upsample);
          mask = mask.apply(upsample);
        }
        default -> x = x.apply(layer.op(), weights);
      }
    }
    return cropCenter(x, getOutputTileSize());
  }

  /// Writes one tile's entries of the `rowIndices` and `validMask` of [#applyToTiles], which must
  /// be zero-initialized.
  ///
  /// @param tileIndex the index of the tile in those arrays
  /// @param left the first column of the tile without its margin
  /// @param firstRow the row index of the image's first pixel
  public void writeTile(
      float[] rowIndices,
      float[] validMask,
      int tileIndex,
      int left,
      int top,
      int width,
      int height,
      int firstRow) {
    int index = tileIndex * getPaddedTileSize() * getPaddedTileSize();
    for (int y = top - margin; y < top + TILE_SIZE + margin; y++) {
      for (int x = left - margin; x < left + TILE_SIZE + margin; x++, index++) {
        if (x >= 0 && x < width && y >= 0 && y < height) {
          rowIndices[index] = (float) (firstRow + y * width + x);
          validMask[index] = 1;
        }
      }
    }
  }

  private List<Tensor> listLayers(Tensor output) {
    List<Tensor> layers = new ArrayList<>();
    for (Tensor layer = output; layers.size() < layerCount; layer = layer.inputs().getFirst()) {
      layers.addFirst(layer);
    }
    return layers;
  }

  private static boolean isLocal(
      Graph.Node node, BitSet inputDependentNodes, List<List<Integer>> shapes) {
    IntSupplier kernelSize = () -> shapes.get(node.inputs().get(1)).get(2);
    return node.inputs().stream().skip(1).noneMatch(inputDependentNodes::get)
        && switch (node.op()) {
          case Op.Conv conv ->
              conv.stride() == 1 && kernelSize.getAsInt() == 2 * conv.padding() + 1;
          case Op.TransposedConv conv ->
              conv.stride() == 2
                  && conv.padding() <= 1
                  && kernelSize.getAsInt() == 2 * conv.padding() + 2;
          case Op.BatchNorm _, Op.Unary _, Op.Upsample _, Op.Quantize _ -> true;
          default -> false;
        };
  }

  /// `Quantize` stays last, so that the convolution still has a u8 input.
  private static Tensor applyMask(Tensor x, Tensor mask) {
    return x.op() instanceof Op.Quantize
        ? x.inputs().getFirst().times(mask).apply(x.op())
        : x.times(mask);
  }

  private static Tensor cropCenter(Tensor x, int cropSize) {
    int border = (x.shape().get(2) - cropSize) / 2;
    return border == 0
        ? x
        : x.slice(2, border, border + cropSize).slice(3, border, border + cropSize);
  }
}
