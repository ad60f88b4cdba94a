package org.lotuspick.support.network;

import java.util.List;
import java.util.Optional;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// The prototype mask branch of a segmentation head, at twice the resolution of its input level.
public final class ProtoNet {
  /// The number of prototypes, and so of mask coefficients per object, unless the head's
  /// `prototypes` option is set.
  public static final int DEFAULT_PROTOTYPE_COUNT = 32;

  private static final OptionSpec<Integer> PROTOTYPE_COUNT =
      OptionSpec.integer("prototypes", 1, 256, "The number of prototype masks.")
          .withDefault(DEFAULT_PROTOTYPE_COUNT);
  private static final OptionSpec<Integer> PROTOTYPE_WIDTH =
      OptionSpec.integer(
              "prototype-width", 8, 4096, "The prototype branch's width, before scaling.")
          .withUnit("channels")
          .withDefault(256);
  private static final OptionSpec<Integer> PROTOTYPE_DETAIL =
      OptionSpec.integer(
              "prototype-detail",
              0,
              Integer.MAX_VALUE,
              "The number of finer backbone levels that are merged into the prototypes.")
          .withDefault(0);

  private static final OptionSpec<String> PROTOTYPE_UPSAMPLING =
      OptionSpec.choice(
              "prototype-upsampling",
              List.of("nearest", "transposed"),
              "Upsample the prototype branch by repeating pixels, or by a transposed convolution.")
          .withDefault("nearest");
  private static final OptionSpec<Boolean> PROTOTYPE_FUSION =
      OptionSpec.flag("prototype-fusion", "Add the coarser levels to the prototype branch's input.")
          .withDefault(false);

  /// Whether the head has this branch.
  public static final OptionSpec<Boolean> MASKS =
      OptionSpec.flag("masks", "Predict instance masks as well as boxes.").withDefault(false);

  /// The options of a head that uses this branch.
  public static final List<OptionSpec<?>> OPTIONS =
      List.of(
          MASKS,
          PROTOTYPE_COUNT,
          PROTOTYPE_WIDTH,
          PROTOTYPE_DETAIL,
          PROTOTYPE_UPSAMPLING,
          PROTOTYPE_FUSION);

  private ProtoNet() {}

  /// Builds the branch on a head's `levels`, finest first; empty unless [#MASKS] is set.
  public static Optional<Tensor> buildIfEnabled(
      List<Level> levels, Head.Task task, Scope headScope, Options options) {
    if (!options.get(MASKS)) {
      return Optional.empty();
    }
    Scope scope = headScope.child("prototypes");
    Level inputLevel =
        options.get(PROTOTYPE_FUSION) ? addCoarserLevels(levels, scope) : levels.getFirst();
    Tensor x = mergeFinerLevels(inputLevel, task, scope, options).features();
    int channelCount = scope.scale().channels(options.get(PROTOTYPE_WIDTH));
    x = scope.cbs("enter", x, channelCount, 3);
    x =
        options.get(PROTOTYPE_UPSAMPLING).equals("nearest")
            ? x.upsample(2)
            : applyTransposedConv(x, scope.child("up"));
    x = scope.cbs("refine", x, channelCount, 3);
    return Optional.of(scope.cbs("leave", x, getPrototypeCount(options), 1));
  }

  /// The number of prototypes that the head's `options` specify.
  public static int getPrototypeCount(Options options) {
    return options.get(PROTOTYPE_COUNT);
  }

  /// Initially equal to nearest upsampling, so that it can join a branch that was trained with
  /// that.
  private static Tensor applyTransposedConv(Tensor x, Scope scope) {
    int channelCount = x.channels();
    Initializer identity = (index, _) -> index / 4 % (channelCount + 1) == 0 ? 1 : 0;
    return x.apply(
        new Op.TransposedConv(2, 0),
        scope.parameter(
            "weight", Op.Variable.Kind.WEIGHT, identity, channelCount, channelCount, 2, 2),
        scope.parameter("bias", Op.Variable.Kind.BIAS, Initializer.constant(0), channelCount));
  }

  private static Level addCoarserLevels(List<Level> levels, Scope scope) {
    Level finestLevel = levels.getFirst();
    Tensor sum = finestLevel.features();
    for (Level level : levels.subList(1, levels.size())) {
      Tensor projection =
          scope.child(level.name()).cbs("lateral", level.features(), sum.channels(), 1);
      sum = sum.plus(projection.upsample(level.stride() / finestLevel.stride()));
    }
    return new Level(finestLevel.number(), scope.cbs("fuse", sum, sum.channels(), 3));
  }

  /// Merges `finestLevel` with as many finer backbone levels as the `prototype-detail` option
  /// specifies. Each doubles the prototype resolution, at far lower cost than detecting on that
  /// level.
  private static Level mergeFinerLevels(
      Level finestLevel, Head.Task task, Scope branchScope, Options options) {
    List<Level> finerLevels =
        task.backbone().stream().filter(level -> level.number() < finestLevel.number()).toList();
    int mergeCount = options.get(PROTOTYPE_DETAIL);
    if (mergeCount > finerLevels.size()) {
      throw options.invalid(PROTOTYPE_DETAIL, "from 0 to " + finerLevels.size());
    }
    Level mergedLevel = finestLevel;
    for (Level level : finerLevels.reversed().subList(0, mergeCount)) {
      Scope scope = branchScope.child(level.name());
      int channelCount = level.features().channels();
      Tensor upsampledFeatures =
          scope.cbs("reduce", mergedLevel.features(), channelCount, 1).upsample(2);
      mergedLevel =
          new Level(
              level.number(),
              scope.cbs(
                  "merge", Tensor.concat(1, upsampledFeatures, level.features()), channelCount, 1));
    }
    return mergedLevel;
  }
}
