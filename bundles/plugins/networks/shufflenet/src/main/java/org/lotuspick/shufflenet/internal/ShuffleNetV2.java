package org.lotuspick.shufflenet.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.network.Conv;
import org.lotuspick.api.network.Level;
import org.lotuspick.api.network.Scope;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.support.network.ImageNetNormalization;
import org.osgi.service.component.annotations.Component;

/// Each unit transforms half of the channels, then shuffles all channels (Ma et al., 2018).
@Component
@Part(name = "shufflenet-v2", summary = "ShuffleNet V2; loads torchvision's weights")
public final class ShuffleNetV2 implements Backbone {
  /// The channel count of P3 for each published width multiplier; it doubles with each level.
  private static final Map<Double, Integer> CHANNELS_BY_WIDTH =
      Map.of(0.5, 48, 1.0, 116, 1.5, 176, 2.0, 244);

  private static final List<Integer> UNIT_COUNTS = List.of(4, 8, 4);
  private static final Pattern STAGE_PATTERN = Pattern.compile("^stage(\\d)\\.(\\d+)\\.");

  /// Maps torchvision's index-based layer names to this backbone's names.
  private static final Map<String, String> LAYER_NAMES =
      Map.ofEntries(
          Map.entry("conv1.0", "stem.first"),
          Map.entry("conv1.1", "stem.first.norm"),
          Map.entry("branch1.0", "side-depthwise"),
          Map.entry("branch1.1", "side-depthwise.norm"),
          Map.entry("branch1.2", "side"),
          Map.entry("branch1.3", "side.norm"),
          Map.entry("branch2.0", "before"),
          Map.entry("branch2.1", "before.norm"),
          Map.entry("branch2.3", "depthwise"),
          Map.entry("branch2.4", "depthwise.norm"),
          Map.entry("branch2.5", "after"),
          Map.entry("branch2.6", "after.norm"));

  private static final OptionSpec<Double> WIDTH =
      OptionSpec.number("width", "The width multiplier; scale is ignored.")
          .withConstraint("0.5, 1, 1.5 or 2", CHANNELS_BY_WIDTH::containsKey)
          .withDefault(1.0);

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(WIDTH);
  }

  @Override
  public List<Level> apply(Tensor image, Scope scope, Options options) {
    int baseChannelCount = requireNonNull(CHANNELS_BY_WIDTH.get(options.get(WIDTH)));
    Scope stemScope = scope.child("stem");
    Tensor x =
        stemScope.site(
            ImageNetNormalization.applyConvNorm(
                    stemScope,
                    "first",
                    ImageNetNormalization.normalizeImage(image),
                    Conv.of(24, 3).withStride(2))
                .relu()
                .maxPool(3, 2));
    List<Level> levels = new ArrayList<>(List.of(new Level(2, x)));
    for (int levelNumber = 3; levelNumber <= 5; levelNumber++) {
      Scope levelScope = scope.child("p" + levelNumber);
      Scope downsampleScope = levelScope.child("down");
      int branchChannelCount = (baseChannelCount << (levelNumber - 3)) / 2;
      x =
          downsampleScope.site(
              concatAndShuffle(
                  applyPointwiseConv(
                      downsampleScope,
                      "side",
                      applyDepthwiseConv(downsampleScope, "side-depthwise", x, 2),
                      branchChannelCount),
                  applyMainBranch(downsampleScope, x, branchChannelCount, 2)));
      for (int i = 1; i < UNIT_COUNTS.get(levelNumber - 3); i++) {
        x =
            concatAndShuffle(
                x.slice(1, 0, branchChannelCount),
                applyMainBranch(
                    levelScope.child("stage").child("unit" + i),
                    x.slice(1, branchChannelCount, 2 * branchChannelCount),
                    branchChannelCount,
                    1));
      }
      x = levelScope.child("stage").site(x);
      levels.add(new Level(levelNumber, x));
    }
    return levels;
  }

  @Override
  public String placeOf(String torchvisionName) {
    Matcher matcher = STAGE_PATTERN.matcher(torchvisionName);
    String parameterName =
        !matcher.find()
            ? torchvisionName
            : matcher.replaceFirst(
                "p"
                    + (Integer.parseInt(matcher.group(1)) + 1)
                    + (matcher.group(2).equals("0") ? ".down." : ".stage.unit$2."));
    return Pattern.compile("(conv1|branch\\d)\\.\\d")
        .matcher(parameterName)
        .replaceFirst(match -> LAYER_NAMES.getOrDefault(match.group(), match.group()));
  }

  private static Tensor applyMainBranch(Scope scope, Tensor x, int channelCount, int stride) {
    return applyPointwiseConv(
        scope,
        "after",
        applyDepthwiseConv(
            scope, "depthwise", applyPointwiseConv(scope, "before", x, channelCount), stride),
        channelCount);
  }

  private static Tensor applyPointwiseConv(Scope scope, String name, Tensor x, int channelCount) {
    return ImageNetNormalization.applyConvNorm(scope, name, x, Conv.of(channelCount, 1)).relu();
  }

  private static Tensor applyDepthwiseConv(Scope scope, String name, Tensor x, int stride) {
    return ImageNetNormalization.applyConvNorm(
        scope, name, x, Conv.of(x.channels(), 3).withStride(stride).withGroups(x.channels()));
  }

  private static Tensor concatAndShuffle(Tensor shortcut, Tensor branchOutput) {
    return Tensor.concat(1, shortcut, branchOutput).shuffleChannels(2);
  }
}
