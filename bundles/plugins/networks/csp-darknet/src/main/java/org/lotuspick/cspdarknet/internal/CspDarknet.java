package org.lotuspick.cspdarknet.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scale;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// A stem, then for each of P2 to P5 a strided convolution and a stage, and pyramid pooling last.
@Component
@Part(name = "csp-darknet", summary = "The backbone of YOLOv5 to YOLO26, with any stage block")
public final class CspDarknet implements Backbone {
  private static final OptionSpec<String> STAGE_BLOCK =
      OptionSpec.text("stage", "The block of each stage.").withRole(Block.class).withDefault("c3");
  private static final OptionSpec<Integer> STEM_KERNEL_SIZE =
      OptionSpec.integer("stem-kernel", 1, 15, "The kernel size of the stem's convolution.")
          .withDefault(6);
  private static final OptionSpec<String> LAST_STAGE_BLOCK =
      OptionSpec.text("last-stage", "The block of the last stages.")
          .withRole(Block.class)
          .withDefaultText("as stage");
  private static final OptionSpec<List<Double>> DEPTHS =
      OptionSpec.numbers("depths", "The number of units in each stage, before scaling.")
          .withConstraint(
              "four counts from 1 to 100, for P2 to P5",
              depths ->
                  depths.size() == 4
                      && depths.stream().allMatch(depth -> depth >= 1 && depth <= 100))
          .withDefault(List.of(3.0, 6.0, 9.0, 3.0));

  private static final OptionSpec<Integer> LAST_STAGE_COUNT =
      OptionSpec.integer("last-stage-count", 1, 4, "The number of stages that use last-stage.")
          .withDefault(1);
  private static final OptionSpec<Boolean> WIDE_STAGES =
      OptionSpec.flag(
              "wide-stages",
              "Double the channels in the P2 and P3 stages, not in the downsampling after them.")
          .withDefault(false);
  private static final OptionSpec<Boolean> POOL_ACTIVATION =
      OptionSpec.flag("pool-activation", "Apply SiLU before the pyramid pooling (SPPF).")
          .withDefault(true);
  private static final OptionSpec<Boolean> POOL_RESIDUAL =
      OptionSpec.flag("pool-residual", "Add a skip connection around the pyramid pooling.")
          .withDefault(false);
  private static final OptionSpec<String> CONTEXT_BLOCK =
      OptionSpec.text("context", "The block after the pyramid pooling.")
          .withRole(Block.class)
          .withDefaultText("none");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(
        STAGE_BLOCK,
        STEM_KERNEL_SIZE,
        LAST_STAGE_BLOCK,
        LAST_STAGE_COUNT,
        DEPTHS,
        WIDE_STAGES,
        POOL_ACTIVATION,
        POOL_RESIDUAL,
        CONTEXT_BLOCK);
  }

  @Override
  public List<Level> apply(Tensor image, Scope scope, Options options) {
    Scale scale = scope.scale();
    String stageBlockName = options.get(STAGE_BLOCK);
    String lastStageBlockName = options.find(LAST_STAGE_BLOCK).orElse(stageBlockName);
    List<Double> depths = options.get(DEPTHS);
    Scope stemScope = scope.child("stem");
    Tensor x =
        stemScope.site(
            stemScope.block(
                "cbs",
                image,
                Block.Spec.conv(scale.channels(64), options.get(STEM_KERNEL_SIZE), 2)));
    List<Level> levels = new ArrayList<>();
    for (int levelNumber = 2; levelNumber <= 5; levelNumber++) {
      Scope levelScope = scope.child("p" + levelNumber);
      int channelCount = scale.channels(32 << levelNumber);
      Scope downsampleScope = levelScope.child("down");
      x =
          downsampleScope.site(
              downsampleScope.block("cbs", x, Block.Spec.conv(channelCount, 3, 2)));
      int stageChannelCount =
          options.get(WIDE_STAGES) && levelNumber <= 3
              ? scale.channels(64 << levelNumber)
              : channelCount;
      int unitCount = scale.scaleRepeats(depths.get(levelNumber - 2).intValue());
      String blockName =
          levelNumber > 5 - options.get(LAST_STAGE_COUNT) ? lastStageBlockName : stageBlockName;
      x = applyStage(x, levelScope.child("stage"), blockName, stageChannelCount, unitCount);
      if (levelNumber == 5) {
        x = applySppf(x, levelScope.child("pool"), options);
        if (options.find(CONTEXT_BLOCK).isPresent()) {
          x =
              applyStage(
                  x,
                  levelScope.child("context"),
                  options.get(CONTEXT_BLOCK),
                  channelCount,
                  unitCount);
        }
      }
      levels.add(new Level(levelNumber, x));
    }
    return levels;
  }

  private static Tensor applyStage(
      Tensor x, Scope scope, String blockName, int channelCount, int unitCount) {
    return scope.site(scope.block(blockName, x, Block.Spec.stage(channelCount, unitCount, true)));
  }

  /// SPPF: chained 5x5 max pools have the receptive fields of pools of size 5, 9 and 13.
  private static Tensor applySppf(Tensor x, Scope scope, Options options) {
    Tensor projection = scope.convNorm("enter", x, Conv.of(x.channels() / 2, 1));
    Tensor poolInput = options.get(POOL_ACTIVATION) ? projection.silu() : projection;
    List<Tensor> pooledMaps =
        Stream.iterate(poolInput, featureMap -> featureMap.maxPool(5, 1)).limit(4).toList();
    Tensor output = scope.cbs("leave", Tensor.concat(1, pooledMaps), x.channels(), 1);
    return scope.site(options.get(POOL_RESIDUAL) ? output.plus(x) : output);
  }
}
