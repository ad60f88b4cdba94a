package org.lotuspick.anchorhead.internal;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;

/// The candidate rows of one level for each target: every anchor, in the cell of the target's
/// center and in the two nearest neighbor cells. Tensors are batch x targets x 9 x channels.
///
/// @param positiveMask 1 where the anchor's size matches the target and the cell is in bounds, else
///   0
/// @param indices of the rows; 0 where not matched
/// @param rows the predictions at `indices`
record AnchorAssignment(Tensor positiveMask, Tensor indices, Tensor rows) {
  private static final double MAX_SIZE_RATIO = 4;

  static AnchorAssignment of(LevelPredictions predictions, Boxes groundTruth, Tensor targetMask) {
    Tensor anchorIndex =
        createCandidateConstant(predictions, i -> i % AnchorGenerator.ANCHORS_PER_CELL);
    Tensor cellX =
        computeCandidateCell(
            groundTruth.x().over(predictions.level().stride()),
            createCandidateConstant(
                predictions, i -> i / AnchorGenerator.ANCHORS_PER_CELL == 1 ? 1 : 0));
    Tensor cellY =
        computeCandidateCell(
            groundTruth.y().over(predictions.level().stride()),
            createCandidateConstant(
                predictions, i -> i / AnchorGenerator.ANCHORS_PER_CELL == 2 ? 1 : 0));
    Tensor ratios =
        Tensor.concat(-1, groundTruth.width(), groundTruth.height())
            .over(predictions.gatherAnchorSizes(anchorIndex));
    Tensor sizeMask = ratios.atLeast(ratios.power(-1)).max(-1).below(MAX_SIZE_RATIO);
    Tensor positiveMask =
        targetMask
            .times(sizeMask)
            .times(computeInBoundsMask(cellX, predictions.getWidth()))
            .times(computeInBoundsMask(cellY, predictions.getHeight()));
    Tensor indices = predictions.computeRowIndex(cellX, cellY, anchorIndex).times(positiveMask);
    Tensor rows =
        predictions
            .getRows()
            .gather(1, indices.flatten(1, 2))
            .unflatten(1, indices.dim(1), indices.dim(2));
    return new AnchorAssignment(positiveMask, indices, rows);
  }

  /// The mean of `values` over the matches; 0 if there are none.
  Tensor averageOverMatches(Tensor values) {
    return values.times(positiveMask).total().over(positiveMask.total().atLeast(1));
  }

  /// For each match, 1 over the match count of its image.
  Tensor computeMatchWeights() {
    return positiveMask.over(positiveMask.sum(1, 2).atLeast(1));
  }

  private static Tensor computeCandidateCell(Tensor position, Tensor neighborMask) {
    Tensor centerCell = position.floor();
    Tensor direction = position.minus(centerCell).below(0.5).times(-2).plus(1);
    return centerCell.plus(direction.times(neighborMask));
  }

  private static Tensor computeInBoundsMask(Tensor cell, Tensor gridSize) {
    return cell.above(-1).times(cell.below(gridSize));
  }

  private static Tensor createCandidateConstant(
      LevelPredictions predictions, IntUnaryOperator valueByIndex) {
    int candidateCount = 3 * AnchorGenerator.ANCHORS_PER_CELL;
    return predictions
        .rawOutput()
        .graph()
        .addConstant(
            List.of(candidateCount, 1),
            IntStream.range(0, candidateCount).map(valueByIndex).asDoubleStream().toArray());
  }
}
