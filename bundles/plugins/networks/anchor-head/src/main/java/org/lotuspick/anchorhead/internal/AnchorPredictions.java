package org.lotuspick.anchorhead.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// Decodes each level's predictions and computes their losses.
record AnchorPredictions(List<LevelPredictions> levels, Optional<Tensor> prototypes, Head.Task task)
    implements Head.Predictions {
  private static final OptionSpec<Double> BOX_WEIGHT =
      Head.declareLossWeight("box", "The weight of the box loss.").withDefault(0.05);
  private static final OptionSpec<Double> MASK_WEIGHT =
      Head.declareLossWeight("mask", "The weight of the mask loss.").withDefault(0.05);
  private static final OptionSpec<Double> OBJECTNESS_WEIGHT =
      Head.declareLossWeight("objectness", "The weight of the objectness loss at size 640.")
          .withDefault(1.0);
  private static final OptionSpec<Double> CLASS_WEIGHT =
      Head.declareLossWeight("class", "The weight of the classification loss for 80 classes.")
          .withDefault(0.5);
  private static final OptionSpec<List<Double>> LEVEL_WEIGHTS =
      OptionSpec.numbers("levels", "The objectness weight of each level, finest first.")
          .withSectionPath(Head.LOSS_WEIGHTS_PATH)
          .withDefault(List.of(4.0, 1.0, 0.4, 0.1));
  static final List<OptionSpec<?>> OPTIONS =
      List.of(BOX_WEIGHT, OBJECTNESS_WEIGHT, CLASS_WEIGHT, MASK_WEIGHT, LEVEL_WEIGHTS);

  @Override
  public Map<String, Tensor> raw() {
    Map<String, Tensor> rawOutputs = new LinkedHashMap<>();
    levels.forEach(level -> rawOutputs.put(level.level().name(), level.rawOutput()));
    return rawOutputs;
  }

  @Override
  public Map<String, Tensor> anchors() {
    Map<String, Tensor> anchors = new LinkedHashMap<>();
    levels.forEach(level -> anchors.put(level.level().name(), level.getAnchorSizes()));
    return anchors;
  }

  /// A score is at most its objectness, so only rows with objectness above `threshold` are decoded.
  @Override
  public Head.Candidates decode(Tensor threshold) {
    List<Tensor> candidateRows = new ArrayList<>();
    for (LevelPredictions level : levels) {
      Tensor allRows = level.getRows().squeeze(0);
      Tensor indices =
          allRows
              .column(PredictionChannels.OBJECTNESS_INDEX)
              .squeeze(1)
              .sigmoid()
              .above(threshold)
              .nonzero();
      Tensor rows = allRows.take(0, indices);
      Boxes boxes = level.decodeBoxes(rows, indices.unsqueeze(1));
      candidateRows.add(
          Tensor.concat(
              1,
              boxes.x(),
              boxes.y(),
              boxes.width(),
              boxes.height(),
              rows.slice(1, PredictionChannels.OBJECTNESS_INDEX, getChannels().getChannelCount())));
    }
    Tensor rows = Tensor.concat(0, candidateRows);
    Tensor scores =
        getChannels()
            .sliceClassLogits(rows)
            .sigmoid()
            .times(rows.column(PredictionChannels.OBJECTNESS_INDEX).sigmoid());
    return new Head.Candidates(
        Boxes.ofColumns(rows),
        scores,
        prototypes.isPresent() ? getChannels().sliceCoefficients(rows) : null);
  }

  @Override
  public Map<String, Tensor> losses(Supervision supervision, Options lossWeights) {
    double boxWeight = lossWeights.get(BOX_WEIGHT);
    double maskWeight = lossWeights.get(MASK_WEIGHT);
    double objectnessWeight = lossWeights.get(OBJECTNESS_WEIGHT) * Math.pow(task.size() / 640.0, 2);
    double classWeight = lossWeights.get(CLASS_WEIGHT) * task.classes() / 80;
    List<Double> levelWeights = lossWeights.get(LEVEL_WEIGHTS);
    if (levelWeights.size() < levels.size()) {
      throw lossWeights.invalid(
          LEVEL_WEIGHTS, "a weight for each of the %s levels".formatted(levels.size()));
    }

    Boxes groundTruth = supervision.boxes().map(coordinate -> coordinate.unsqueeze(2));
    List<AnchorAssignment> assignments =
        levels.stream()
            .map(level ->
                AnchorAssignment.of(level, groundTruth, supervision.present().unsqueeze(2)))
            .toList();
    Map<String, Tensor> losses = new LinkedHashMap<>();
    for (int i = 0; i < levels.size(); i++) {
      LevelPredictions level = levels.get(i);
      AnchorAssignment assignment = assignments.get(i);
      Tensor boxLoss =
          supervision.boxLoss(
              level.decodeBoxes(assignment.rows(), assignment.indices()), groundTruth);
      losses.merge("box", assignment.averageOverMatches(boxLoss).times(boxWeight), Tensor::plus);
      losses.merge(
          "objectness",
          computeObjectnessLoss(level, assignment, boxLoss)
              .times(objectnessWeight * levelWeights.get(i)),
          Tensor::plus);
      if (task.classes() > 1) {
        Tensor logits = getChannels().sliceClassLogits(assignment.rows());
        Tensor oneHot = supervision.classes().unsqueeze(2).matches(logits.range(-1));
        losses.merge(
            "class",
            assignment.averageOverMatches(logits.crossEntropy(oneHot).mean(-1)).times(classWeight),
            Tensor::plus);
      }
    }
    prototypes.ifPresent(prototypeMaps ->
        losses.put(
            "mask", computeMaskLoss(supervision, prototypeMaps, assignments).times(maskWeight)));
    return losses;
  }

  /// A row's target is 1 − `boxLoss`; if two targets share a row, the higher value is used.
  private static Tensor computeObjectnessLoss(
      LevelPredictions level, AnchorAssignment assignment, Tensor boxLoss) {
    Tensor logits = level.getRows().column(PredictionChannels.OBJECTNESS_INDEX);
    Tensor targetObjectness = boxLoss.detach().complement().relu().times(assignment.positiveMask());
    return logits
        .crossEntropy(
            logits
                .zeros()
                .scatterMax(1, assignment.indices().flatten(1, 2), targetObjectness.flatten(1, 2)))
        .average();
  }

  private Tensor computeMaskLoss(
      Supervision supervision, Tensor prototypeMaps, List<AnchorAssignment> assignments) {
    Tensor coefficients =
        Tensor.concat(
            2,
            assignments.stream()
                .map(assignment -> getChannels().sliceCoefficients(assignment.rows()))
                .toList());
    Tensor matchWeights =
        Tensor.concat(2, assignments.stream().map(AnchorAssignment::computeMatchWeights).toList());
    return supervision
        .maskLoss(prototypeMaps, coefficients)
        .times(matchWeights.squeeze(-1))
        .sum(1, 2)
        .average();
  }

  private PredictionChannels getChannels() {
    return levels.getFirst().channels();
  }
}
