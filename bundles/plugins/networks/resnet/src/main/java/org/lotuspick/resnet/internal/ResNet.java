package org.lotuspick.resnet.internal;

import java.util.ArrayList;
import java.util.List;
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

/// Residual units in four stages (He et al., 2016).
@Component
@Part(name = "resnet", summary = "ResNet-18 or ResNet-50; loads torchvision's weights")
public final class ResNet implements Backbone {
  private static final Pattern LAYER_PATTERN = Pattern.compile("^layer(\\d)\\.(\\d+)\\.");

  private static final OptionSpec<String> DEPTH =
      OptionSpec.choice("depth", List.of("18", "50"), "The number of layers; scale is ignored.")
          .withDefault("18");

  @Override
  public List<OptionSpec<?>> listOptions() {
    return List.of(DEPTH);
  }

  @Override
  public List<Level> apply(Tensor image, Scope scope, Options options) {
    boolean usesBottleneck = options.get(DEPTH).equals("50");
    List<Integer> unitCounts = usesBottleneck ? List.of(3, 4, 6, 3) : List.of(2, 2, 2, 2);
    Scope stemScope = scope.child("stem");
    Tensor x =
        stemScope.site(
            ImageNetNormalization.applyConvNorm(
                    stemScope,
                    "conv1",
                    ImageNetNormalization.normalizeImage(image),
                    Conv.of(64, 7).withStride(2))
                .relu()
                .maxPool(3, 2));
    List<Level> levels = new ArrayList<>();
    for (int levelNumber = 2; levelNumber <= 5; levelNumber++) {
      Scope levelScope = scope.child("p" + levelNumber);
      int channelCount = 16 << levelNumber;
      x =
          levelScope
              .child("down")
              .site(
                  applyResidualUnit(
                      x,
                      levelScope.child("down"),
                      channelCount,
                      levelNumber == 2 ? 1 : 2,
                      usesBottleneck));
      for (int i = 1; i < unitCounts.get(levelNumber - 2); i++) {
        x =
            applyResidualUnit(
                x, levelScope.child("stage").child("unit" + i), channelCount, 1, usesBottleneck);
      }
      x = levelScope.child("stage").site(x);
      levels.add(new Level(levelNumber, x));
    }
    return levels;
  }

  @Override
  public String placeOf(String torchvisionName) {
    Matcher matcher = LAYER_PATTERN.matcher(torchvisionName);
    String parameterName =
        !matcher.find()
            ? "stem." + torchvisionName
            : matcher.replaceFirst(
                "p"
                    + (Integer.parseInt(matcher.group(1)) + 1)
                    + (matcher.group(2).equals("0") ? ".down." : ".stage.unit$2."));
    return parameterName
        .replaceFirst("bn(\\d)", "conv$1.norm")
        .replace("downsample.0", "shortcut")
        .replace("downsample.1", "shortcut.norm");
  }

  private static Tensor applyResidualUnit(
      Tensor x, Scope scope, int channelCount, int stride, boolean usesBottleneck) {
    Conv stridedConv = Conv.of(channelCount, 3).withStride(stride);
    List<Conv> convs =
        usesBottleneck
            ? List.of(Conv.of(channelCount, 1), stridedConv, Conv.of(4 * channelCount, 1))
            : List.of(stridedConv, Conv.of(channelCount, 3));
    Tensor residual = x;
    for (int i = 0; i < convs.size(); i++) {
      residual =
          ImageNetNormalization.applyConvNorm(
              scope, "conv" + (i + 1), i == 0 ? residual : residual.relu(), convs.get(i));
    }
    boolean hasIdentityShortcut = stride == 1 && residual.channels() == x.channels();
    return residual
        .plus(
            hasIdentityShortcut
                ? x
                : ImageNetNormalization.applyConvNorm(
                    scope, "shortcut", x, Conv.of(residual.channels(), 1).withStride(stride)))
        .relu();
  }
}
