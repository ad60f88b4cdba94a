package org.lotuspick.anchorfreehead.internal;

import java.util.stream.Stream;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.network.Level;

/// The predictions and anchor points of a set of grid cells.
///
/// @param boxLogits ... x (4 x bins), for left, top, right and bottom; with one bin, the distances
///   themselves, in strides
/// @param classLogits ... x classes
/// @param anchorPoints ... x 3: the center and the stride, in pixels
record CellPredictions(Tensor boxLogits, Tensor classLogits, Tensor anchorPoints) {
  /// Concatenates one feature map per level into batch x cells x channels.
  static Tensor toRows(Stream<Tensor> featureMaps) {
    return Tensor.concat(
        1, featureMaps.map(featureMap -> featureMap.permute(0, 2, 3, 1).flatten(1, 2)).toList());
  }

  /// The `anchorPoints` of all levels' cells, without a batch axis.
  static Tensor computeAnchorPoints(Stream<Level> levels) {
    return Tensor.concat(0, levels.map(CellPredictions::computeLevelAnchorPoints).toList());
  }

  /// Gathers `rows` at `indices`, which are batch x targets x matches.
  static Tensor gatherRows(Tensor rows, Tensor indices) {
    return rows.gather(1, indices.flatten(1, 2).unsqueeze(-1))
        .unflatten(1, indices.dim(1), indices.dim(2));
  }

  /// Gathers the cells at `indices`, which are batch x targets x matches.
  CellPredictions gatherCells(Tensor indices) {
    return new CellPredictions(
        gatherRows(boxLogits, indices),
        gatherRows(classLogits, indices),
        anchorPoints.take(0, indices));
  }

  Boxes decodeBoxes() {
    Tensor edgeDistances = decodeEdgeDistances().times(anchorPoints.column(2));
    Tensor x = anchorPoints.column(0);
    Tensor y = anchorPoints.column(1);
    return Boxes.between(
        x.minus(edgeDistances.column(0)),
        y.minus(edgeDistances.column(1)),
        x.plus(edgeDistances.column(2)),
        y.plus(edgeDistances.column(3)));
  }

  /// The mean over the edges of the distribution focal loss: the cross-entropy of the bins against
  /// the two adjacent to the ground-truth distance (Li et al., 2020). With one bin, of the absolute
  /// error as a fraction of `imageSize`.
  Tensor computeEdgeLoss(Boxes groundTruth, int imageSize) {
    Tensor x = anchorPoints.column(0);
    Tensor y = anchorPoints.column(1);
    Tensor stride = anchorPoints.column(2);
    Tensor targetDistances =
        Tensor.concat(
                -1,
                x.minus(groundTruth.left()),
                y.minus(groundTruth.top()),
                groundTruth.right().minus(x),
                groundTruth.bottom().minus(y))
            .over(stride);
    if (getBinCount() == 1) {
      return boxLogits.minus(targetDistances).abs().mean(-1).times(stride).over(imageSize);
    }
    Tensor targetProbabilities =
        targetDistances
            .relu()
            .atMost(getBinCount() - 1)
            .unsqueeze(-1)
            .minus(getBinLogits().range(-1))
            .abs()
            .complement()
            .relu();
    return getBinLogits()
        .logSoftmax(-1)
        .times(targetProbabilities)
        .sum(-1)
        .squeeze(-1)
        .mean(-1)
        .negated();
  }

  /// In strides.
  private Tensor decodeEdgeDistances() {
    if (getBinCount() == 1) {
      return boxLogits;
    }
    Tensor binProbabilities = getBinLogits().softmax(-1);
    return binProbabilities.times(binProbabilities.range(-1)).sum(-1).squeeze(-1);
  }

  private int getBinCount() {
    return boxLogits.shape().getLast() / 4;
  }

  private Tensor getBinLogits() {
    return boxLogits.unflatten(-1, Dim.of(4), Dim.of(getBinCount()));
  }

  private static Tensor computeLevelAnchorPoints(Level level) {
    Tensor x = level.features().range(3).unsqueeze(0).plus(0.5);
    Tensor y = level.features().range(2).unsqueeze(1).plus(0.5);
    Tensor grid = x.plus(y).zeros();
    return Tensor.concat(
            2,
            Stream.of(grid.plus(x), grid.plus(y), grid.plus(1))
                .map(featureMap -> featureMap.unsqueeze(2))
                .toList())
        .flatten(0, 1)
        .times(level.stride());
  }
}
