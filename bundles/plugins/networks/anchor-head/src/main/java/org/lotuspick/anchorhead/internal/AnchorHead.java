package org.lotuspick.anchorhead.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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

/// A 1x1 convolution on each level and, for segmentation, prototypes on the finest level.
@Component
@Part(name = "anchor", summary = "Three anchor boxes in each cell, with optional masks")
public final class AnchorHead implements Head {
  @Override
  public List<OptionSpec<?>> listOptions() {
    return Stream.of(ProtoNet.OPTIONS, List.of(AnchorGenerator.ANCHORS), AnchorPredictions.OPTIONS)
        .<OptionSpec<?>>flatMap(List::stream)
        .toList();
  }

  @Override
  public Predictions apply(List<Level> levels, Task task, Scope scope, Options options) {
    boolean predictsMasks = options.get(ProtoNet.MASKS);
    List<List<Anchor>> anchors = AnchorGenerator.generateAnchors(options, levels, task.boxes());
    PredictionChannels channels =
        new PredictionChannels(
            task.classes(), predictsMasks ? ProtoNet.getPrototypeCount(options) : 0);
    List<LevelPredictions> levelPredictions = new ArrayList<>();
    for (Level level : levels) {
      Conv conv =
          Conv.of(AnchorGenerator.ANCHORS_PER_CELL * channels.getChannelCount(), 1)
              .withBias(createPriorInitializer(level, channels));
      levelPredictions.add(
          new LevelPredictions(
              level,
              scope.conv(level.name(), level.features(), conv),
              anchors.get(levelPredictions.size()),
              channels));
    }
    return new AnchorPredictions(
        levelPredictions, ProtoNet.buildIfEnabled(levels, task, scope, options), task);
  }

  /// Biases for a prior of eight objects in a 640-pixel image, with uniform class probabilities.
  private static Initializer createPriorInitializer(Level level, PredictionChannels channels) {
    Initializer baseInitializer = Initializer.uniform(level.features().channels());
    double objectnessPrior = Math.log(8 / Math.pow(640.0 / level.stride(), 2));
    double classPrior = Math.log(0.6 / (channels.classCount() - 0.99999));
    return (index, random) -> {
      int channelIndex = index % channels.getChannelCount();
      boolean isClass =
          channelIndex > PredictionChannels.OBJECTNESS_INDEX
              && channelIndex <= PredictionChannels.OBJECTNESS_INDEX + channels.classCount();
      return baseInitializer.value(index, random)
          + (channelIndex == PredictionChannels.OBJECTNESS_INDEX
              ? objectnessPrior
              : isClass ? classPrior : 0);
    };
  }
}
