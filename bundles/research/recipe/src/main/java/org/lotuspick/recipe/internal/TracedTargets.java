package org.lotuspick.recipe.internal;

import java.util.ArrayList;
import java.util.List;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.learning.Supervision;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.model.LocalBranch;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.RecipeSchema;

/// Exposes the inputs of [LossIoNames] and the recipe's loss functions to a head.
final class TracedTargets implements Supervision {
  private static final int DYNAMIC_SIZE = ShapeInference.DYNAMIC;

  private final Tracer tracer;
  private final Options boxLossOptions;
  private final Options maskLossOptions;
  private final Tensor targets;
  private final boolean isSparse;
  private final List<Tensor> prototypeMaps = new ArrayList<>();
  private final List<Tensor> restrictedMaps = new ArrayList<>();

  TracedTargets(Tracer tracer, Options lossOptions) {
    this.tracer = tracer;
    boxLossOptions = lossOptions.get(RecipeSchema.BOX_LOSS);
    maskLossOptions = lossOptions.get(RecipeSchema.MASK_LOSS);
    // A detector's recipe may name a mask loss, for the segmenters that are based on it.
    maskLossOptions.value(OptionSpec.USE_KEY);
    isSparse = lossOptions.get(RecipeSchema.SPARSE_LOSS);
    targets = tracer.getGraph().addInput(LossIoNames.TARGETS, DYNAMIC_SIZE, DYNAMIC_SIZE, 6);
  }

  @Override
  public Boxes boxes() {
    return Boxes.ofColumns(targets);
  }

  @Override
  public Tensor classes() {
    return targets.column(4);
  }

  @Override
  public Tensor present() {
    return targets.column(5);
  }

  @Override
  public Tensor restrictToTargets(Tensor featureMap) {
    restrictedMaps.add(featureMap.permute(0, 1, 2, 3));
    return restrictedMaps.getLast();
  }

  /// Adds the [LossIoNames#SPARSE_PREFIX] outputs, after the head has traced its losses.
  void markSparseMaps() {
    if (!isSparse) {
      return;
    }
    for (int i = 0; i < restrictedMaps.size(); i++) {
      tracer.getGraph().addOutput(LossIoNames.SPARSE_PREFIX + i, restrictedMaps.get(i));
    }
    // Several prototype maps would share MASK_CELL_INDICES, so they must keep the dense layout.
    if (prototypeMaps.stream().distinct().count() == 1) {
      tracer.getGraph().addOutput(LossIoNames.SPARSE_PROTOTYPES, prototypeMaps.getFirst());
    }
  }

  @Override
  public Tensor boxLoss(Boxes predictedBoxes, Boxes groundTruth) {
    return tracer.tracePart(
        BoxLoss.class,
        boxLossOptions,
        part -> part.loss(predictedBoxes, groundTruth, boxLossOptions));
  }

  @Override
  public Tensor maskLoss(Tensor prototypes, Tensor coefficients) {
    Tensor targetIndices =
        tracer.getGraph().addInput(LossIoNames.MASK_TARGET_INDICES, DYNAMIC_SIZE);
    Tensor targetCoefficients = coefficients.flatten(0, 1);
    prototypeMaps.add(prototypes.permute(0, 1, 2, 3));
    Tensor prototypeRows =
        LocalBranch.toRows(prototypeMaps.getLast())
            .take(0, addPatchInput(LossIoNames.MASK_CELL_INDICES));
    Tensor logits = targetCoefficients.take(0, targetIndices).matMul(prototypeRows.transposed());
    MaskPatchTensors patches =
        new MaskPatchTensors(
            logits,
            addPatchInput(LossIoNames.MASK_COVERAGE).unsqueeze(1),
            addPatchInput(LossIoNames.MASK_WEIGHTS).unsqueeze(1),
            targetIndices.unsqueeze(1).unsqueeze(1),
            targetCoefficients.column(0).zeros());
    Tensor loss =
        tracer.tracePart(
            MaskLoss.class, maskLossOptions, part -> part.loss(patches, maskLossOptions));
    return loss.reshape(coefficients.dim(0), coefficients.dim(1), coefficients.dim(2));
  }

  private Tensor addPatchInput(String name) {
    return tracer.getGraph().addInput(name, DYNAMIC_SIZE, LossIoNames.PATCH_SIZE);
  }

  /// Values are patches x matches x cells, and their means targets x matches x 1.
  private record MaskPatchTensors(
      Tensor logits, Tensor truth, Tensor weights, Tensor targetIndices, Tensor zeros)
      implements MaskLoss.Cells {
    @Override
    public Tensor meanOverBox(Tensor cellValues) {
      Tensor patchSums = cellValues.times(weights).sum(2);
      return zeros.slice(1, 0, patchSums.channels()).scatterAdd(0, targetIndices, patchSums);
    }
  }
}
