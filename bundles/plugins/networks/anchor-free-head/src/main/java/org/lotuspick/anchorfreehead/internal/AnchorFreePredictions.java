package org.lotuspick.anchorfreehead.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.part.Options;

/// Decodes the per-cell predictions, and sums the losses of their branches.
///
/// @param auxiliaryLevels the one-to-many branches of an NMS-free head; otherwise empty
record AnchorFreePredictions(
    List<Level> levels, List<Level> auxiliaryLevels, Optional<Tensor> prototypes, Head.Task task)
    implements Head.Predictions {
  @Override
  public Map<String, Tensor> raw() {
    return mapByName(levels);
  }

  @Override
  public Map<String, Tensor> getAuxiliaryOutputs() {
    return mapByName(auxiliaryLevels);
  }

  @Override
  public boolean isNmsFree() {
    return !auxiliaryLevels.isEmpty();
  }

  @Override
  public Head.Candidates decode(Tensor threshold) {
    int boxChannelCount = levels.getFirst().features().inputs().getFirst().channels();
    int classEndIndex = boxChannelCount + task.classes();
    Tensor allRows = CellPredictions.toRows(levels.stream().map(Level::features));
    Tensor indices =
        allRows
            .slice(-1, boxChannelCount, classEndIndex)
            .max(-1)
            .flatten(0, 2)
            .sigmoid()
            .above(threshold)
            .nonzero();
    Tensor rows = allRows.squeeze(0).take(0, indices);
    CellPredictions candidateCells =
        new CellPredictions(
            rows.slice(-1, 0, boxChannelCount),
            rows.slice(-1, boxChannelCount, classEndIndex),
            CellPredictions.computeAnchorPoints(levels.stream()).take(0, indices));
    return new Head.Candidates(
        candidateCells.decodeBoxes(),
        candidateCells.classLogits().sigmoid(),
        prototypes.isPresent() ? rows.slice(-1, classEndIndex, rows.channels()) : null);
  }

  @Override
  public Map<String, Tensor> losses(Supervision supervision, Options lossWeights) {
    Map<String, Tensor> losses =
        new AnchorFreeLosses(levels, prototypes, task, isNmsFree())
            .computeLosses(supervision, lossWeights);
    if (isNmsFree()) {
      new AnchorFreeLosses(auxiliaryLevels, prototypes, task, false)
          .computeLosses(supervision, lossWeights)
          .forEach((name, loss) ->
              losses.merge(name, loss, (first, second) -> first.plus(second).times(0.5)));
    }
    return losses;
  }

  private static Map<String, Tensor> mapByName(List<Level> levels) {
    Map<String, Tensor> featureMaps = new LinkedHashMap<>();
    levels.forEach(level -> featureMaps.put(level.name(), level.features()));
    return featureMaps;
  }
}
