package org.lotuspick.anchorfreehead.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Head;
import org.lotuspick.api.network.Initializer;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.support.network.ProtoNet;
import org.osgi.service.component.annotations.Component;

/// On each level, separate branches for the box, the classes and the mask coefficients.
@Component
@Part(
    name = "anchor-free",
    summary = "Task-aligned assignment and distribution focal loss, with optional masks")
public final class AnchorFreeHead implements Head {
  private static final OptionSpec<Integer> BIN_COUNT =
      OptionSpec.integer(
              "bins",
              1,
              64,
              "The bins of each box edge's distribution (DFL); 1 regresses the distance directly.")
          .withDefault(16);
  private static final OptionSpec<Boolean> DEPTHWISE =
      OptionSpec.flag("depthwise", "Use depthwise separable convolutions in the class branch.")
          .withDefault(false);
  private static final OptionSpec<Boolean> NMS_FREE =
      OptionSpec.flag(
              "nms-free",
              "Predict with branches that are trained by one-to-one assignment, and skip NMS.")
          .withDefault(false);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return Stream.of(
            List.of(BIN_COUNT, DEPTHWISE, NMS_FREE), ProtoNet.OPTIONS, AnchorFreeLosses.OPTIONS)
        .<OptionSpec<?>>flatMap(List::stream)
        .toList();
  }

  @Override
  public Predictions apply(List<Level> levels, Task task, Scope scope, Options options) {
    List<Level> predictionInputs = levels;
    List<Level> auxiliaryLevels = List.of();
    if (options.get(NMS_FREE)) {
      // One match per object is too sparse a signal for the trunk, which the auxiliary branches
      // train.
      auxiliaryLevels = buildLevels(levels, task, scope.child("auxiliary"), options);
      predictionInputs =
          levels.stream()
              .map(level -> new Level(level.number(), level.features().detach()))
              .toList();
    }
    return new AnchorFreePredictions(
        buildLevels(predictionInputs, task, scope, options),
        auxiliaryLevels,
        ProtoNet.buildIfEnabled(levels, task, scope, options),
        task);
  }

  /// Each result concatenates the box, class and mask branches of its level.
  private static List<Level> buildLevels(
      List<Level> levels, Task task, Scope scope, Options options) {
    int finestChannelCount = levels.getFirst().features().channels();
    int boxChannelCount = 4 * options.get(BIN_COUNT);
    int boxWidth = Math.max(Math.max(16, boxChannelCount), finestChannelCount / 4);
    int classWidth = Math.max(finestChannelCount, Math.min(task.classes(), 100));
    int maskWidth = Math.max(ProtoNet.DEFAULT_PROTOTYPE_COUNT, finestChannelCount / 4);
    List<Level> outputLevels = new ArrayList<>();
    for (Level level : levels) {
      Scope levelScope = scope.child(level.name());
      Tensor x = level.features();
      // The prior assumes five objects in a 640-pixel image.
      double classPriorBias = Math.log(5.0 / task.classes() / Math.pow(640.0 / level.stride(), 2));
      List<Tensor> branches = new ArrayList<>();
      branches.add(buildBranch(levelScope.child("box"), x, boxWidth, false, boxChannelCount, 1));
      branches.add(
          buildBranch(
              levelScope.child("class"),
              x,
              classWidth,
              options.get(DEPTHWISE),
              task.classes(),
              classPriorBias));
      if (options.get(ProtoNet.MASKS)) {
        branches.add(
            buildBranch(
                levelScope.child("mask"),
                x,
                maskWidth,
                false,
                ProtoNet.getPrototypeCount(options),
                0));
      }
      outputLevels.add(new Level(level.number(), Tensor.concat(1, branches)));
    }
    return outputLevels;
  }

  private static Tensor buildBranch(
      Scope scope,
      Tensor input,
      int hiddenChannelCount,
      boolean isDepthwise,
      int outputChannelCount,
      double bias) {
    Tensor x = input;
    for (String name : List.of("first", "second")) {
      if (isDepthwise) {
        x =
            scope
                .convNorm(name + "-depthwise", x, Conv.of(x.channels(), 3).withGroups(x.channels()))
                .silu();
      }
      x = scope.cbs(name, x, hiddenChannelCount, isDepthwise ? 1 : 3);
    }
    return scope.conv(
        "last", x, Conv.of(outputChannelCount, 1).withBias(Initializer.constant(bias)));
  }
}
