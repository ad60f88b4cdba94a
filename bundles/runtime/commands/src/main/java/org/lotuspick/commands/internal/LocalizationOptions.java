package org.lotuspick.commands.internal;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.localization.LocalizationStrategy;
import picocli.CommandLine.Option;

/// The command-line options that `pick` and `robot start` share: the strategy and the arm.
final class LocalizationOptions {
  @Option(
      names = "--strategy",
      paramLabel = "NAME",
      description =
          "The localization strategy, such as paper. Default: "
              + LocalizationStrategy.DEFAULT_NAME
              + ".")
  private @Nullable String strategyName;

  @Option(
      names = "--pairing",
      paramLabel = "NAME",
      description = "Override the fruit-stalk pairing.")
  private @Nullable String pairingName;

  @Option(
      names = "--locator",
      paramLabel = "NAME",
      description = "Override the grasp point locator.")
  private @Nullable String locatorName;

  @Option(names = "--depth", paramLabel = "NAME", description = "Override the depth estimator.")
  private @Nullable String depthEstimatorName;

  @Option(
      names = "--calibration",
      paramLabel = "FILE",
      description = "Output positions in the robot's base frame, using this file from calibrate.")
  @Nullable Path calibrationFile;

  @Option(
      names = "--poses",
      paramLabel = "SOURCE",
      description = "The arm's poses, if the frames have none: a file or a rosbridge URL.")
  @Nullable String poseSource;

  /// The strategy's flags as values by dotted key, in a mutable map.
  Map<String, @Nullable Object> collectStrategyOverrides() {
    Map<String, @Nullable Object> valuesByKey = new LinkedHashMap<>();
    valuesByKey.put("strategy", strategyName);
    valuesByKey.put("pairing.use", pairingName);
    valuesByKey.put("locator.use", locatorName);
    valuesByKey.put("depth.use", depthEstimatorName);
    valuesByKey.values().removeIf(Objects::isNull);
    return valuesByKey;
  }
}
