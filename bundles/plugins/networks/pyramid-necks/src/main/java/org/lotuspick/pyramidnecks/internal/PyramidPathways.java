package org.lotuspick.pyramidnecks.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// The top-down and bottom-up pathways of a feature pyramid, built from the recipe's blocks.
final class PyramidPathways {
  private static final OptionSpec<String> CONV_BLOCK =
      OptionSpec.text("conv", "The block that reduces channels and downsamples.")
          .withRole(Block.class)
          .withDefault("cbs");
  private static final OptionSpec<String> FUSION_BLOCK =
      OptionSpec.text("fuse", "The block that fuses two concatenated levels.")
          .withRole(Block.class)
          .withDefault("c3");
  private static final OptionSpec<Boolean> REDUCES_CHANNELS =
      OptionSpec.flag("reduce", "Reduce a level's channels before upsampling it.")
          .withDefault(true);
  private static final OptionSpec<String> P5_FUSION_BLOCK =
      OptionSpec.text("p5-fuse", "The block that fuses P5 in the bottom-up pathway.")
          .withRole(Block.class)
          .withDefaultText("as fuse");
  private static final OptionSpec<Integer> DEPTH =
      OptionSpec.integer("depth", 1, 100, "The number of units in a fusion block, before scaling.")
          .withDefault(3);
  private static final OptionSpec<Boolean> RESIDUAL =
      OptionSpec.flag("residual", "Give those units skip connections.").withDefault(false);
  static final List<OptionSpec<?>> OPTIONS =
      List.of(CONV_BLOCK, FUSION_BLOCK, P5_FUSION_BLOCK, DEPTH, RESIDUAL, REDUCES_CHANNELS);

  private final Scope scope;
  private final String convBlockName;
  private final String fusionBlockName;
  private final String p5FusionBlockName;
  private final int unitCount;
  private final boolean isResidual;
  private final boolean reducesChannels;

  /// The top-down features of each level, which the bottom-up pathway fuses again.
  private final Map<Integer, Tensor> laterals = new HashMap<>();

  PyramidPathways(Scope scope, Options options) {
    this.scope = scope;
    convBlockName = options.get(CONV_BLOCK);
    fusionBlockName = options.get(FUSION_BLOCK);
    p5FusionBlockName = options.find(P5_FUSION_BLOCK).orElse(fusionBlockName);
    unitCount = scope.scale().scaleRepeats(options.get(DEPTH));
    isResidual = options.get(RESIDUAL);
    reducesChannels = options.get(REDUCES_CHANNELS);
  }

  /// From the coarsest level down to `minLevel`; returns the merged levels, finest first.
  List<Level> buildTopDown(List<Level> levels, int minLevel) {
    List<Level> mergedLevels = new ArrayList<>(List.of(levels.getLast()));
    for (Level finerLevel :
        levels.reversed().subList(1, levels.getLast().number() - minLevel + 1)) {
      Level coarserLevel = mergedLevels.getFirst();
      Tensor lateral =
          reducesChannels
              ? applyBlock(
                  coarserLevel.number(),
                  "reduce",
                  convBlockName,
                  coarserLevel.features(),
                  Block.Spec.conv(getChannelCount(finerLevel.number()), 1, 1))
              : coarserLevel.features();
      laterals.put(coarserLevel.number(), lateral);
      Tensor upsampledFeatures = getScope(finerLevel.number(), "up").site(lateral.upsample(2));
      mergedLevels.addFirst(
          fuseFeatures(finerLevel.number(), "merge", upsampledFeatures, finerLevel.features()));
    }
    return mergedLevels;
  }

  /// From the finest output of [#buildTopDown] up to `maxLevel`.
  List<Level> buildBottomUp(Level finestLevel, int maxLevel) {
    List<Level> fusedLevels = new ArrayList<>(List.of(finestLevel));
    for (int levelNumber = finestLevel.number() + 1; levelNumber <= maxLevel; levelNumber++) {
      Tensor downsampledFeatures =
          applyBlock(
              levelNumber,
              "down",
              convBlockName,
              fusedLevels.getLast().features(),
              Block.Spec.conv(getChannelCount(levelNumber - 1), 3, 2));
      fusedLevels.add(
          fuseFeatures(
              levelNumber, "fuse", downsampledFeatures, requireNonNull(laterals.get(levelNumber))));
    }
    return fusedLevels;
  }

  private Level fuseFeatures(
      int levelNumber, String name, Tensor resampledFeatures, Tensor lateralFeatures) {
    Block.Spec spec = Block.Spec.stage(getChannelCount(levelNumber), unitCount, isResidual);
    return new Level(
        levelNumber,
        applyBlock(
            levelNumber,
            name,
            levelNumber == 5 ? p5FusionBlockName : fusionBlockName,
            Tensor.concat(1, resampledFeatures, lateralFeatures),
            spec));
  }

  private Tensor applyBlock(
      int levelNumber, String name, String blockName, Tensor x, Block.Spec spec) {
    Scope blockScope = getScope(levelNumber, name);
    return blockScope.site(blockScope.block(blockName, x, spec));
  }

  private Scope getScope(int levelNumber, String name) {
    return scope.child("p" + levelNumber).child(name);
  }

  private int getChannelCount(int levelNumber) {
    return scope.scale().channels(32 << levelNumber);
  }
}
