package org.lotuspick.pipeline;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.localization.LocalizationStrategy;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.support.io.FormatVersion;
import org.lotuspick.support.io.YamlParser;

/// The configuration of the robot's pipeline. [PipelineSchema] declares the keys.
///
/// @param baseDirectory the base of relative paths: the configuration file's directory
/// @param modelFile null for the default model
/// @param strategyDefaults the file's `strategyOptions` section, whose options persist across a
///   swap
/// @param maxAge the maximum age of a live frame, from capture until a sink receives its targets
/// @param cameraTimeout the maximum time without a frame before the camera is reopened
public record PipelineConfig(
    Path baseDirectory,
    SourceConfig source,
    @Nullable Path modelFile,
    DetectorSettings detectorSettings,
    List<String> fruitClasses,
    @Nullable String stalkClass,
    Options strategyOptions,
    Options strategyDefaults,
    @Nullable Path calibrationFile,
    @Nullable SourceConfig poseSource,
    Duration maxAge,
    Duration cameraTimeout,
    List<SinkConfig> sinks) {

  /// A source of frames or poses: a name, a URL or a path, and its part's options.
  public record SourceConfig(String name, Options options) {
    /// Returns a copy with a relative path resolved against `directory`.
    public SourceConfig resolve(SourceFactory sourceFactory, Path directory) {
      return new SourceConfig(sourceFactory.resolveSource(name, directory), options);
    }
  }

  /// The configuration of one target sink.
  ///
  /// @param name also the part name, unless the key `use` overrides that
  public record SinkConfig(String name, String partName, Options options) {}

  /// Reads `file`, unless it is null, and applies `overrides`.
  ///
  /// @param overrides values by dotted key
  /// @param workingDirectory the base of relative paths if `file` is null
  public static PipelineConfig read(
      @Nullable Path file, Map<String, ?> overrides, Path workingDirectory) {
    Map<String, @Nullable Object> root =
        asSection(
            file == null
                ? null
                : YamlParser.parseFile(
                    file, "expected keys with values, such as 'source: realsense'"));
    Options fileOptions = new Options("", new LinkedHashMap<>(root));
    Options options = applyOverrides(root, overrides);
    try {
      return of(
          options,
          detachSection(fileOptions, LocalizationStrategy.SCHEMA),
          file == null ? workingDirectory : requireNonNull(file.toAbsolutePath().getParent()));
    } catch (BadInputException e) {
      throw file == null ? e : e.withLocation(file);
    }
  }

  /// Sets `overrides` by dotted key in `root`. `locator.KEY` is short for `strategy.locator.KEY`,
  /// and likewise for the strategy's other sections.
  public static Options applyOverrides(
      Map<String, @Nullable Object> root, Map<String, ?> overrides) {
    overrides.forEach((key, value) -> {
      List<String> keyPath = new ArrayList<>(List.of(key.split("\\.", -1)));
      if (LocalizationStrategy.STEPS.stream()
          .anyMatch(step -> step.getKey().equals(keyPath.getFirst()))) {
        keyPath.addFirst(LocalizationStrategy.SCHEMA.getKey());
      }
      setValue(root, keyPath, value);
    });
    return new Options("", root);
  }

  /// Returns a copy with `newSinks`.
  public PipelineConfig withSinks(List<SinkConfig> newSinks) {
    return new PipelineConfig(
        baseDirectory,
        source,
        modelFile,
        detectorSettings,
        fruitClasses,
        stalkClass,
        strategyOptions,
        strategyDefaults,
        calibrationFile,
        poseSource,
        maxAge,
        cameraTimeout,
        newSinks);
  }

  private static PipelineConfig of(Options options, Options strategyDefaults, Path baseDirectory) {
    FormatVersion.requireSupportedVersion(
        "configuration", options.get(PipelineSchema.VERSION), PipelineSchema.CURRENT_VERSION);
    PipelineConfig config =
        new PipelineConfig(
            baseDirectory,
            readSourceConfig(
                detachSection(options, PipelineSchema.SOURCE), PipelineSchema.SOURCE_NAME),
            options.find(PipelineSchema.MODEL).map(baseDirectory::resolve).orElse(null),
            readDetectorSettings(options),
            options.find(PipelineSchema.FRUIT_CLASSES).orElse(List.of()),
            options.find(PipelineSchema.STALK_CLASS).orElse(null),
            detachSection(options, LocalizationStrategy.SCHEMA),
            strategyDefaults,
            options.find(PipelineSchema.CALIBRATION).map(baseDirectory::resolve).orElse(null),
            options.value(PipelineSchema.POSES.getKey()).isEmpty()
                ? null
                : readSourceConfig(
                    detachSection(options, PipelineSchema.POSES), PipelineSchema.POSE_SOURCE_NAME),
            toDuration(options.get(PipelineSchema.MAX_AGE)),
            toDuration(options.get(PipelineSchema.CAMERA_TIMEOUT)),
            readSinkConfigs(options));
    options.rejectUnknown();
    if (config.poseSource != null && config.calibrationFile == null) {
      throw new BadInputException("the key poses requires a calibration");
    }
    return config;
  }

  private static DetectorSettings readDetectorSettings(Options options) {
    return DetectorSettings.PREDICTION_DEFAULTS
        .withConfidenceThreshold(options.get(PipelineSchema.CONFIDENCE))
        .withIouThreshold(options.get(PipelineSchema.NMS_IOU))
        .withImageSize(options.get(PipelineSchema.IMAGE_SIZE))
        .withBackend(
            new BackendConfig(
                options.get(PipelineSchema.ENGINE),
                new Device(options.get(PipelineSchema.DEVICE)),
                Precision.valueOf(options.get(PipelineSchema.PRECISION).toUpperCase(Locale.ROOT))));
  }

  private static void setValue(
      Map<String, @Nullable Object> section, List<String> keyPath, @Nullable Object value) {
    String key = keyPath.getFirst();
    if (keyPath.size() == 1) {
      section.put(key, value);
    } else {
      Map<String, @Nullable Object> subsection = asSection(section.get(key));
      setValue(subsection, keyPath.subList(1, keyPath.size()), value);
      section.put(key, subsection);
    }
  }

  /// Returns a mutable copy. `pond` is short for `{use: pond}`, and `[page]` for `{page: {}}`.
  private static Map<String, @Nullable Object> asSection(@Nullable Object yamlValue) {
    Map<String, @Nullable Object> section = new LinkedHashMap<>();
    switch (yamlValue) {
      case Map<?, ?> map -> map.forEach((key, value) -> section.put(String.valueOf(key), value));
      case List<?> nameList ->
          nameList.forEach(name -> section.put(String.valueOf(name), Map.of()));
      case String name -> section.put("use", name);
      case null, default -> {}
    }
    return section;
  }

  private static SourceConfig readSourceConfig(Options section, OptionSpec<String> nameSpec) {
    return new SourceConfig(section.get(nameSpec), section);
  }

  private static List<SinkConfig> readSinkConfigs(Options options) {
    String key = PipelineSchema.SINKS.getKey();
    Map<String, @Nullable Object> sectionsByName =
        asSection(
            options.value(key).orElse(null) instanceof Map<?, ?> sinkMap
                ? sinkMap
                : options.texts(key, List.of()));
    Options sinkOptions = new Options(key, sectionsByName);
    return sectionsByName.keySet().stream()
        .map(name ->
            new SinkConfig(
                name, sinkOptions.section(name).text("use", name), sinkOptions.section(name)))
        .toList();
  }

  /// Returns a section whose keys are validated only when its part is opened.
  private static Options detachSection(Options options, OptionSpec<Options> spec) {
    return new Options("", Map.of(spec.getKey(), options.value(spec.getKey()).orElse(Map.of())))
        .get(spec);
  }

  private static Duration toDuration(double seconds) {
    return Duration.ofMillis(Math.round(1000 * seconds));
  }
}
