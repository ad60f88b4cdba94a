package org.lotuspick.anchorhead.internal;

import org.lotuspick.api.graph.Tensor;

/// The channels of each anchor's prediction, in order: x, y, width, height, objectness, classes,
/// mask coefficients.
record PredictionChannels(int classCount, int coefficientCount) {
  static final int OBJECTNESS_INDEX = 4;

  int getChannelCount() {
    return OBJECTNESS_INDEX + 1 + classCount + coefficientCount;
  }

  Tensor sliceClassLogits(Tensor rows) {
    return rows.slice(-1, OBJECTNESS_INDEX + 1, OBJECTNESS_INDEX + 1 + classCount);
  }

  Tensor sliceCoefficients(Tensor rows) {
    return rows.slice(-1, getChannelCount() - coefficientCount, getChannelCount());
  }
}
