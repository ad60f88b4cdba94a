package org.lotuspick.anchorhead.internal;

import java.util.List;
import java.util.stream.DoubleStream;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.network.Level;

/// One level's predictions. Rows are in row-major cell order, and by anchor within a cell.
record LevelPredictions(
    Level level, Tensor rawOutput, List<Anchor> anchors, PredictionChannels channels) {
  /// Batch x rows x channels.
  Tensor getRows() {
    return rawOutput
        .permute(0, 2, 3, 1)
        .reshape(rawOutput.dim(0), Dim.REST, Dim.of(channels.getChannelCount()));
  }

  Tensor getWidth() {
    return rawOutput.size(3);
  }

  Tensor getHeight() {
    return rawOutput.size(2);
  }

  Tensor computeRowIndex(Tensor cellX, Tensor cellY, Tensor anchorIndex) {
    return cellY.times(getWidth()).plus(cellX).times(anchors.size()).plus(anchorIndex);
  }

  /// The width and height of the anchors at `anchorIndex`.
  Tensor gatherAnchorSizes(Tensor anchorIndex) {
    return getAnchorSizes().take(0, anchorIndex.squeeze(-1));
  }

  /// Anchors x 2.
  Tensor getAnchorSizes() {
    double[] sizes =
        anchors.stream()
            .flatMapToDouble(anchor -> DoubleStream.of(anchor.width(), anchor.height()))
            .toArray();
    return rawOutput.graph().addConstant(List.of(anchors.size(), 2), sizes);
  }

  /// Decodes the boxes of `rows`, whose row indices are `indices`.
  Boxes decodeBoxes(Tensor rows, Tensor indices) {
    // Adding 0.5 keeps a rounded quotient from falling just below an integer.
    Tensor cellIndex = indices.plus(0.5).over(anchors.size()).floor();
    Tensor cellY = cellIndex.plus(0.5).over(getWidth()).floor();
    Tensor cellX = cellIndex.minus(cellY.times(getWidth()));
    Tensor scaledSigmoid = rows.slice(-1, 0, 4).sigmoid().times(2);
    Tensor size =
        scaledSigmoid
            .slice(-1, 2, 4)
            .squared()
            .times(gatherAnchorSizes(indices.minus(cellIndex.times(anchors.size()))));
    return new Boxes(
        scaledSigmoid.column(0).minus(0.5).plus(cellX).times(level.stride()),
        scaledSigmoid.column(1).minus(0.5).plus(cellY).times(level.stride()),
        size.column(0),
        size.column(1));
  }
}
