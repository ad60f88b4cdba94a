package org.lotuspick.localization;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.PointLocator;

/// The three steps that turn instances into targets. A strategy name selects the pairing, the
/// locator and the depth estimator of that name.
public record LocalizationStrategy(
    PluginConfig pairing,
    PluginConfig locator,
    PluginConfig depthEstimator,
    WorkingRange workingRange) {
  public static final String DEFAULT_NAME = "robust";

  private static final OptionSpec<String> NAME =
      OptionSpec.text(OptionSpec.USE_KEY, "The name of all three parts, or PAIRING+LOCATOR+DEPTH.")
          .withDefault(DEFAULT_NAME);
  private static final OptionSpec<Double> MIN_DEPTH =
      OptionSpec.number("nearest", 0, 100, "The minimum depth of a valid position.")
          .withUnit("m")
          .withDefault(0.0);
  private static final OptionSpec<Double> MAX_DEPTH =
      OptionSpec.number("farthest", 0, 100, "The maximum depth of a valid position.")
          .withUnit("m")
          .withDefault(3.0);
  private static final OptionSpec<Options> PAIRING =
      OptionSpec.part("pairing", Pairing.class, "The matching of fruits to stalks.");
  private static final OptionSpec<Options> LOCATOR =
      OptionSpec.part("locator", PointLocator.class, "The grasp point locator.");
  private static final OptionSpec<Options> DEPTH =
      OptionSpec.part("depth", DepthEstimator.class, "The depth estimator.", MIN_DEPTH, MAX_DEPTH);

  /// The sections of the three parts.
  public static final List<OptionSpec<Options>> STEPS = List.of(PAIRING, LOCATOR, DEPTH);

  /// The keys of the section that [#read] takes.
  public static final OptionSpec<Options> SCHEMA =
      OptionSpec.section(
          "strategy",
          "The localization strategy; --set accepts its sections without this prefix too.",
          NAME,
          PAIRING,
          LOCATOR,
          DEPTH);

  /// A part's name and its options.
  public record PluginConfig(String name, Options options) {}

  /// The depths, in meters along the camera's axis, at which positions are valid.
  public record WorkingRange(double minDepth, double maxDepth) {
    /// These keys share the depth estimator's section and apply to every estimator. Below its own
    /// minimum range the sensor returns no depth.
    static WorkingRange read(Options depthOptions) {
      double minDepth = depthOptions.get(MIN_DEPTH);
      double maxDepth = depthOptions.get(MAX_DEPTH);
      if (maxDepth <= minDepth) {
        throw new BadInputException(
            "the working range is empty: farthest (%s m) must exceed nearest (%s m)"
                .formatted(maxDepth, minDepth));
      }
      return new WorkingRange(minDepth, maxDepth);
    }

    boolean contains(double z) {
      return z > 0 && z >= minDepth && z <= maxDepth;
    }
  }

  /// Creates the strategy for `name`, one name or three joined by `+`, with default options.
  public static LocalizationStrategy fromName(PluginRegistry registry, String name) {
    return read(registry, new Options("", Map.of("use", name)));
  }

  /// Reads and validates a section like `{use: robust, pairing: paper, locator: {distance: 0.05}}`.
  public static LocalizationStrategy read(PluginRegistry registry, Options section) {
    String name = section.get(NAME);
    List<String> partNames =
        name.contains("+") ? List.of(name.split("\\+", -1)) : List.of(name, name, name);
    if (partNames.size() != 3) {
      throw new BadInputException(
          "a strategy is one name or PAIRING+LOCATOR+DEPTH, not '%s'".formatted(name));
    }
    if (!name.contains("+") && !listNames(registry).contains(name)) {
      throw new PluginNotFoundException("strategy", name, listNames(registry));
    }
    LocalizationStrategy strategy =
        createValidated(
            registry,
            readPluginConfig(section.get(PAIRING), partNames.get(0)),
            readPluginConfig(section.get(LOCATOR), partNames.get(1)),
            readPluginConfig(section.get(DEPTH), partNames.get(2)));
    section.rejectUnknown();
    return strategy;
  }

  /// Returns this strategy with another strategy's `section` as defaults, for the options that its
  /// parts support and that it does not set itself.
  public LocalizationStrategy withDefaults(PluginRegistry registry, Options section) {
    return createValidated(
        registry,
        new PluginConfig(pairing.name, pairing.options.withDefaults(section.get(PAIRING))),
        new PluginConfig(locator.name, locator.options.withDefaults(section.get(LOCATOR))),
        new PluginConfig(
            depthEstimator.name, depthEstimator.options.withDefaults(section.get(DEPTH))));
  }

  /// Creates a strategy after each part has read and validated its options.
  private static LocalizationStrategy createValidated(
      PluginRegistry registry,
      PluginConfig pairing,
      PluginConfig locator,
      PluginConfig depthEstimator) {
    WorkingRange workingRange = WorkingRange.read(depthEstimator.options);
    registry.withPart(Pairing.class, pairing.name, part -> part.prepare(pairing.options));
    registry.withPart(PointLocator.class, locator.name, part -> part.prepare(locator.options));
    registry.withPart(
        DepthEstimator.class, depthEstimator.name, part -> part.prepare(depthEstimator.options));
    return new LocalizationStrategy(pairing, locator, depthEstimator, workingRange);
  }

  /// The names for which a part is installed for all three steps.
  public static List<String> listNames(PluginRegistry registry) {
    return registry.listNames(Pairing.class).stream()
        .filter(registry.listNames(PointLocator.class)::contains)
        .filter(registry.listNames(DepthEstimator.class)::contains)
        .toList();
  }

  /// One name, or the three joined by `+` where they differ.
  public String getName() {
    List<String> partNames =
        Stream.of(pairing, locator, depthEstimator).map(PluginConfig::name).toList();
    return Set.copyOf(partNames).size() == 1 ? partNames.getFirst() : String.join("+", partNames);
  }

  private static PluginConfig readPluginConfig(Options options, String defaultName) {
    return new PluginConfig(options.text("use", defaultName), options);
  }
}
