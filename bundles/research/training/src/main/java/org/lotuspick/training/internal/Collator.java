package org.lotuspick.training.internal;

import static org.lotuspick.recipe.LossIoNames.PATCH_SIZE;

import java.nio.FloatBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.TrainableModel;

/// Collates samples into the inputs of a training graph; see [LossIoNames]. Thread-safe.
public final class Collator {
  private static final int COLUMN_COUNT = 6;

  /// A box that lies inside any image, so that every loss stays finite.
  private static final float[] PADDING_ROW = {8, 8, 8, 8, 0, 0};

  /// A sample with rasterized masks. Encoding is the step of collation that runs in parallel.
  record EncodedSample(Image image, List<EncodedTarget> targets) {}

  /// @param box the regression target, which also bounds the mask loss
  record EncodedTarget(Box box, int classIndex, MaskGrid.@Nullable MaskTarget mask) {}

  private final @Nullable MaskGrid maskGrid;
  private final @Nullable TileGrid prototypeGrid;
  private final List<TileGrid> featureMapGrids;

  /// For a graph that computes all feature maps densely, as [TrainableModel#trainingGraph] does.
  ///
  /// @param maskGrid null for a detector
  public Collator(@Nullable MaskGrid maskGrid) {
    this(maskGrid, null, List.of());
  }

  Collator(
      @Nullable MaskGrid maskGrid,
      @Nullable TileGrid prototypeGrid,
      List<TileGrid> featureMapGrids) {
    this.maskGrid = maskGrid;
    this.prototypeGrid = prototypeGrid;
    this.featureMapGrids = featureMapGrids;
  }

  /// Pads the samples' labels to the same count.
  public Batch collate(List<Sample> samples) {
    return collateEncodedSamples(samples.stream().map(this::encodeSample).toList());
  }

  EncodedSample encodeSample(Sample sample) {
    return new EncodedSample(
        sample.image(), sample.labels().stream().map(this::encodeLabel).toList());
  }

  Batch collateEncodedSamples(List<EncodedSample> samples) {
    int maxTargetCount =
        samples.stream().mapToInt(sample -> sample.targets.size()).reduce(1, Math::max);
    Map<String, InputValue> inputs = new HashMap<>();
    inputs.put(
        InferenceIoNames.IMAGE,
        new InputValue.ImageBatch(samples.stream().map(EncodedSample::image).toList()));
    inputs.put(LossIoNames.TARGETS, stackBoxes(samples, maxTargetCount));
    if (maskGrid != null) {
      addMaskInputs(inputs, maskGrid, samples, maxTargetCount);
    }
    for (TileGrid grid : featureMapGrids) {
      double minSize = 2.0 * grid.branch().stride() / grid.branch().upsampleFactor();
      TileGrid.TileSelection tiles =
          selectTiles(grid, samples, target -> Stream.of(target.box.widened(minSize)));
      inputs.putAll(tiles.createTileInputs());
      inputs.putAll(tiles.createMapInputs());
    }
    return new Batch(samples.size(), inputs);
  }

  private EncodedTarget encodeLabel(Label label) {
    if (maskGrid == null) {
      return new EncodedTarget(label.box(), label.classIndex(), null);
    }
    Box box = label.box().widened(maskGrid.minBoxSize());
    return new EncodedTarget(
        box,
        label.classIndex(),
        label.region() == null ? null : maskGrid.rasterizeMask(box, label.region()));
  }

  private static HostTensor stackBoxes(List<EncodedSample> samples, int maxTargetCount) {
    HostTensor boxes =
        HostTensor.createZeros(List.of(samples.size(), maxTargetCount, COLUMN_COUNT));
    FloatBuffer rows = FloatBuffer.wrap(boxes.values());
    for (EncodedSample sample : samples) {
      for (EncodedTarget target : sample.targets) {
        rows.put((float) target.box.centre().x()).put((float) target.box.centre().y());
        rows.put((float) target.box.width()).put((float) target.box.height());
        rows.put(target.classIndex).put(1);
      }
      Collections.nCopies(maxTargetCount - sample.targets.size(), PADDING_ROW).forEach(rows::put);
    }
    return boxes;
  }

  private void addMaskInputs(
      Map<String, InputValue> inputs,
      MaskGrid grid,
      List<EncodedSample> samples,
      int maxTargetCount) {
    TileGrid.TileSelection tiles = null;
    if (prototypeGrid != null) {
      tiles =
          selectTiles(
              prototypeGrid,
              samples,
              target -> target.mask == null ? Stream.of() : Stream.of(grid.getWindow(target.mask)));
      inputs.putAll(tiles.createTileInputs());
    }
    // A batch without masks gets one placeholder patch with zero weight.
    Stream<EncodedTarget> targets = samples.stream().flatMap(sample -> sample.targets.stream());
    int patchCount = Math.max(1, targets.mapToInt(Collator::countPatches).sum());
    HostTensor targetIndices = HostTensor.createZeros(List.of(patchCount));
    HostTensor cellIndices = HostTensor.createZeros(List.of(patchCount, PATCH_SIZE));
    HostTensor coverage = HostTensor.createZeros(cellIndices.shape());
    HostTensor weights = HostTensor.createZeros(cellIndices.shape());
    int firstPatchIndex = 0;
    for (int imageIndex = 0; imageIndex < samples.size(); imageIndex++) {
      int targetIndex = imageIndex * maxTargetCount;
      for (EncodedTarget target : samples.get(imageIndex).targets) {
        MaskGrid.MaskTarget mask = target.mask;
        for (int i = 0; mask != null && i < mask.coverage().length; i++) {
          int x = mask.x1() + i % (mask.x2() - mask.x1());
          int y = mask.y1() + i / (mask.x2() - mask.x1());
          int elementIndex = firstPatchIndex * PATCH_SIZE + i;
          targetIndices.values()[elementIndex / PATCH_SIZE] = targetIndex;
          cellIndices.values()[elementIndex] =
              tiles == null
                  ? (imageIndex * grid.gridSize() + y) * grid.gridSize() + x
                  : tiles.getRowIndex(imageIndex, x, y);
          coverage.values()[elementIndex] = mask.coverage()[i];
          weights.values()[elementIndex] = mask.weight();
        }
        firstPatchIndex += countPatches(target);
        targetIndex++;
      }
    }
    inputs.put(LossIoNames.MASK_TARGET_INDICES, targetIndices);
    inputs.put(LossIoNames.MASK_CELL_INDICES, cellIndices);
    inputs.put(LossIoNames.MASK_COVERAGE, coverage);
    inputs.put(LossIoNames.MASK_WEIGHTS, weights);
  }

  private static int countPatches(EncodedTarget target) {
    return target.mask == null ? 0 : Math.ceilDiv(target.mask.coverage().length, PATCH_SIZE);
  }

  private static TileGrid.TileSelection selectTiles(
      TileGrid grid,
      List<EncodedSample> samples,
      Function<EncodedTarget, Stream<Box>> targetWindows) {
    return grid.selectTiles(
        samples.stream()
            .map(sample -> sample.targets.stream().flatMap(targetWindows).toList())
            .toList());
  }
}
