package org.lotuspick.anchorfreehead.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// The losses of one set of branches.
///
/// @param isOneToOne whether each target is assigned only its best cell
record AnchorFreeLosses(
    List<Level> levels, Optional<Tensor> prototypes, Head.Task task, boolean isOneToOne) {
  private static final int MAX_MATCH_COUNT = 10;
  private static final int BOX_BRANCH = 0;
  private static final int CLASS_BRANCH = 1;
  private static final int MASK_BRANCH = 2;

  private static final OptionSpec<Double> BOX_WEIGHT =
      Head.declareLossWeight("box", "The weight of the box loss.").withDefault(7.5);
  private static final OptionSpec<Double> CLASS_WEIGHT =
      Head.declareLossWeight("class", "The weight of the classification loss.").withDefault(0.5);
  private static final OptionSpec<Double> DISTRIBUTION_WEIGHT =
      Head.declareLossWeight(
              "distribution",
              "The weight of the distribution focal loss (DFL); with one bin, of an L1 loss.")
          .withDefault(1.5);
  private static final OptionSpec<Double> MASK_WEIGHT =
      Head.declareLossWeight("mask", "The weight of the mask loss.").withDefault(7.5);
  static final List<OptionSpec<?>> OPTIONS =
      List.of(BOX_WEIGHT, CLASS_WEIGHT, DISTRIBUTION_WEIGHT, MASK_WEIGHT);

  /// Only cells inside a target can be matched, so only their boxes and coefficients are read.
  Map<String, Tensor> computeLosses(Supervision supervision, Options lossWeights) {
    CellPredictions allCells =
        new CellPredictions(
            CellPredictions.toRows(
                getBranch(BOX_BRANCH).map(Level::features).map(supervision::restrictToTargets)),
            CellPredictions.toRows(getBranch(CLASS_BRANCH).map(Level::features)),
            CellPredictions.computeAnchorPoints(getBranch(CLASS_BRANCH)));
    int cellCount =
        levels.stream().mapToInt(level -> Math.powExact(task.size() / level.stride(), 2)).sum();
    TaskAlignedAssignment topMatches =
        TaskAlignedAssignment.of(
            allCells,
            supervision,
            Math.min(MAX_MATCH_COUNT, cellCount),
            levels.getFirst().stride());
    TaskAlignedAssignment assignment = isOneToOne ? topMatches.selectBestMatch() : topMatches;
    CellPredictions matchedCells = allCells.gatherCells(assignment.indices());
    Boxes groundTruth = supervision.boxes().map(coordinate -> coordinate.unsqueeze(2));
    Tensor qualitySum = assignment.quality().total().atLeast(1);
    Tensor qualityWeights = assignment.quality().unsqueeze(-1).over(qualitySum);

    Tensor logits = allCells.classLogits().flatten(1, 2);
    Tensor scoreIndices = assignment.indices().times(task.classes()).plus(supervision.classes());
    Tensor targetScores =
        logits
            .zeros()
            .scatterMax(1, scoreIndices.flatten(1, 2), assignment.quality().flatten(1, 2));

    Map<String, Tensor> losses = new LinkedHashMap<>();
    losses.put(
        "box",
        supervision
            .boxLoss(matchedCells.decodeBoxes(), groundTruth)
            .times(qualityWeights)
            .total()
            .times(lossWeights.get(BOX_WEIGHT)));
    losses.put(
        "class",
        logits
            .crossEntropy(targetScores)
            .total()
            .over(qualitySum)
            .times(lossWeights.get(CLASS_WEIGHT)));
    losses.put(
        "distribution",
        matchedCells
            .computeEdgeLoss(groundTruth, task.size())
            .times(qualityWeights)
            .total()
            .times(lossWeights.get(DISTRIBUTION_WEIGHT)));
    double maskLossWeight = lossWeights.get(MASK_WEIGHT);
    Tensor matchWeights =
        assignment.positiveMask().over(assignment.positiveMask().total().atLeast(1));
    prototypes.ifPresent(prototypeMaps -> {
      Tensor coefficients =
          CellPredictions.toRows(
              getBranch(MASK_BRANCH).map(Level::features).map(supervision::restrictToTargets));
      losses.put(
          "mask",
          supervision
              .maskLoss(
                  prototypeMaps, CellPredictions.gatherRows(coefficients, assignment.indices()))
              .times(matchWeights)
              .total()
              .times(maskLossWeight));
    });
    return losses;
  }

  /// For each level, the branch output at `branchIndex` before concatenation.
  private Stream<Level> getBranch(int branchIndex) {
    return levels.stream()
        .map(level -> new Level(level.number(), level.features().inputs().get(branchIndex)));
  }
}
