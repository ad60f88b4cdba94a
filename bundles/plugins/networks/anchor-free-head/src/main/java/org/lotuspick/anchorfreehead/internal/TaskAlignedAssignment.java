package org.lotuspick.anchorfreehead.internal;

import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Supervision;

/// Task-aligned assignment (Feng et al., 2021). Tensors are batch x targets x matches.
///
/// @param indices of each target's top-k candidate cells
/// @param positiveMask 1 where the cell is assigned to the target, else 0
/// @param quality the cell's target score; 0 where it is not assigned
record TaskAlignedAssignment(Tensor indices, Tensor positiveMask, Tensor quality) {
  /// Ranks a cell inside a target above all outside, even where its alignment is 0.
  private static final double EPSILON = 1e-30;

  static TaskAlignedAssignment of(
      CellPredictions predictions, Supervision targets, int matchCount, int finestStride) {
    CellPredictions cells =
        new CellPredictions(
            predictions.boxLogits().detach(),
            predictions.classLogits().detach(),
            predictions.anchorPoints());
    Boxes groundTruth = targets.boxes();
    // Up to the top-k selection, tensors are batch x targets x cells.
    Tensor iou = groundTruth.iou(cells.decodeBoxes().map(Tensor::transposed));
    Tensor score = cells.classLogits().sigmoid().transposed().gather(1, targets.classes());
    Tensor insideMask =
        computeInsideMask(
                groundTruth.x(), groundTruth.width(), cells.anchorPoints().column(0), finestStride)
            .times(
                computeInsideMask(
                    groundTruth.y(),
                    groundTruth.height(),
                    cells.anchorPoints().column(1),
                    finestStride))
            .times(targets.present());
    Tensor alignment =
        score.sqrt().times(iou.squared().times(iou).squared()).plus(EPSILON).times(insideMask);
    Tensor indices = alignment.topK(2, matchCount);

    Tensor candidateMask = insideMask.gather(2, indices);
    Tensor candidateIou = iou.gather(2, indices).times(candidateMask);
    Tensor maxIouPerCell =
        cells
            .classLogits()
            .column(0)
            .squeeze(2)
            .zeros()
            .scatterMax(1, indices.flatten(1, 2), candidateIou.flatten(1, 2));
    Tensor positiveMask =
        candidateMask.times(
            candidateIou.matches(
                maxIouPerCell.gather(1, indices.flatten(1, 2)).reshapeLike(candidateIou)));
    Tensor positiveAlignment = alignment.gather(2, indices).times(positiveMask);
    return new TaskAlignedAssignment(
        indices,
        positiveMask,
        positiveAlignment
            .over(positiveAlignment.max(2).plus(EPSILON))
            .times(candidateIou.times(positiveMask).max(2)));
  }

  /// Keeps only each target's assigned cell with the highest quality.
  TaskAlignedAssignment selectBestMatch() {
    Tensor bestIndex = quality.plus(positiveMask).topK(2, 1);
    return new TaskAlignedAssignment(
        indices.gather(2, bestIndex),
        positiveMask.gather(2, bestIndex),
        quality.gather(2, bestIndex));
  }

  /// A box is widened to just over one cell, so that a thin stalk still contains a cell center.
  private static Tensor computeInsideMask(
      Tensor center, Tensor size, Tensor cellCenters, int stride) {
    return cellCenters
        .transposed()
        .minus(center)
        .abs()
        .below(size.atLeast(stride * 1.001).times(0.5));
  }
}
