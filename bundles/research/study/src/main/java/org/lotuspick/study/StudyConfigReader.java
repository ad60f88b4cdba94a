package org.lotuspick.study;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.Options;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.Study.ExternalBaseline;
import org.lotuspick.runs.Study.Variant;
import org.lotuspick.runs.Trial;
import org.lotuspick.support.io.Directories;
import org.lotuspick.support.io.FormatVersion;
import org.lotuspick.support.io.YamlParser;

/// Reads the YAML file of a study. Relative paths are resolved against the file's directory.
public final class StudyConfigReader {

  private static final String FILE_EXTENSION = ".yaml";
  private static final int FORMAT_VERSION = 1;

  private static final List<String> KNOWN_KEYS =
      List.of(
          "title",
          "recipe",
          "weights",
          "set",
          "seeds",
          "variants",
          "grid",
          "test-sets",
          "distances",
          "rivals");

  /// The default maximum size of a Slurm job array.
  private static final int MAX_RUNS = 1000;

  /// Command-line overrides of a study file. An empty list or null keeps the value from the file.
  ///
  /// @param recipeTransform applied to every variant, after the settings in the file
  /// @param weightsSource the default for variants that specify none
  /// @param externalBaselines results files by baseline name
  public record Overrides(
      Path datasetPath,
      UnaryOperator<Recipe> recipeTransform,
      @Nullable String weightsSource,
      List<Integer> seeds,
      List<String> testSets,
      Map<String, Path> externalBaselines,
      Precision precision,
      Device device) {}

  private final RecipeLoader recipeLoader;
  private final Path file;
  private final Overrides overrides;
  private final Options rootOptions;

  private StudyConfigReader(RecipeLoader recipeLoader, Path file, Overrides overrides) {
    this.recipeLoader = recipeLoader;
    this.file = file;
    this.overrides = overrides;
    Map<?, ?> yaml =
        YamlParser.parseFile(file, "a study is a YAML map, such as 'variants: [yolov5n, yolov5s]'");
    rootOptions = new Options("", stringifyKeys(yaml));
  }

  /// Reads a study by its name in `bundledDirectory`, or by its file path.
  public static Study read(
      String nameOrPath, Path bundledDirectory, RecipeLoader recipeLoader, Overrides overrides) {
    Path file = findStudyFile(nameOrPath, bundledDirectory);
    StudyConfigReader reader = new StudyConfigReader(recipeLoader, file, overrides);
    try {
      return reader.readStudy();
    } catch (BadInputException e) {
      throw e.withLocation(file);
    }
  }

  /// The names of the studies in `bundledDirectory`.
  public static List<String> listNames(Path bundledDirectory) {
    return Directories.listEntries(bundledDirectory).stream().map(ImageCodec::getFileStem).toList();
  }

  private static Path findStudyFile(String nameOrPath, Path bundledDirectory) {
    List<String> names = listNames(bundledDirectory);
    if (names.contains(nameOrPath)) {
      return bundledDirectory.resolve(nameOrPath + FILE_EXTENSION);
    }
    if (!Files.isRegularFile(Path.of(nameOrPath))) {
      throw BadInputException.unknown("study or file", nameOrPath, names);
    }
    return Path.of(nameOrPath);
  }

  private Study readStudy() {
    FormatVersion.requireSupportedVersion("study", rootOptions, FORMAT_VERSION);
    // Register all keys first, so that a misspelled key is reported as unknown, not as missing.
    KNOWN_KEYS.forEach(rootOptions::value);
    rootOptions.rejectUnknown();
    List<Integer> seeds = readSeeds();
    Map<String, List<?>> grid = readGrid();
    List<Variant> variants = readVariants(!grid.isEmpty());
    double gridSize = grid.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
    if (gridSize * variants.size() * seeds.size() > MAX_RUNS) {
      throw new BadInputException("a study has at most %s runs".formatted(MAX_RUNS));
    }
    for (Map.Entry<String, List<?>> axis : grid.entrySet()) {
      variants =
          variants.stream()
              .flatMap(variant -> expandGridAxis(variant, axis.getKey(), axis.getValue()))
              .toList();
    }
    Study study =
        new Study(
            rootOptions.text("title", ImageCodec.getFileStem(file)),
            toAbsolutePathString(overrides.datasetPath()),
            selectDistinct(
                "test-sets", rootOptions.texts("test-sets", List.of()), overrides.testSets()),
            readDistanceBinEdges(),
            seeds,
            variants.stream().map(this::applyOverrides).toList(),
            readExternalBaselines(),
            overrides.precision(),
            overrides.device());
    var baselineNames = study.externalBaselines().stream().map(ExternalBaseline::name);
    var names = Stream.concat(variants.stream().map(Variant::name), baselineNames).toList();
    requireDistinct("the names of variants and rivals", names);
    return study;
  }

  private List<Integer> readSeeds() {
    // A scalar is ambiguous: 3 could mean three seeds or the seed 3.
    if (!(rootOptions.value("seeds").orElse(List.of(0)) instanceof List<?> configuredSeeds)
        || configuredSeeds.isEmpty()
        || !configuredSeeds.stream()
            .allMatch(seed -> seed instanceof Integer number && number >= 0)) {
      throw rootOptions.invalid("seeds", "a list of non-negative integers, such as [0, 1, 2]");
    }
    List<Integer> seeds = configuredSeeds.stream().map(Integer.class::cast).toList();
    return selectDistinct("seeds", seeds, overrides.seeds());
  }

  private List<Double> readDistanceBinEdges() {
    List<Double> edges = rootOptions.numbers("distances", List.of());
    if (edges.size() == 1 || !edges.equals(edges.stream().distinct().sorted().toList())) {
      throw rootOptions.invalid("distances", "two or more ascending distances in meters");
    }
    return edges;
  }

  private Map<String, List<?>> readGrid() {
    Map<String, List<?>> grid = new LinkedHashMap<>();
    collectGridAxes("", readMap(rootOptions, "grid"), grid);
    return grid;
  }

  /// Adds each list in `section` to `grid`, under its dotted key.
  private static void collectGridAxes(String prefix, Map<?, ?> section, Map<String, List<?>> grid) {
    section.forEach((key, value) -> {
      switch (value) {
        case Map<?, ?> subsection -> collectGridAxes(prefix + key + ".", subsection, grid);
        case List<?> list when !list.isEmpty() -> grid.put(prefix + key, list);
        case null, default ->
            throw new BadInputException(
                "grid.%s%s must be a list of values, not '%s'".formatted(prefix, key, value));
      }
    });
  }

  private List<Variant> readVariants(boolean hasGrid) {
    Map<String, @Nullable Object> configsByName = new LinkedHashMap<>();
    if (rootOptions.value("variants").orElse(null) instanceof List<?>) {
      requireDistinct("variants", rootOptions.texts("variants", List.of()))
          .forEach(name -> configsByName.put(name, name));
    } else {
      configsByName.putAll(readMap(rootOptions, "variants"));
    }
    if (configsByName.isEmpty()) {
      if (rootOptions.value("recipe").isEmpty()) {
        throw new BadInputException("a study needs 'variants', or a 'recipe' and a 'grid'");
      }
      configsByName.put(hasGrid ? "" : rootOptions.text("recipe"), null);
    }
    List<Variant> variants = new ArrayList<>();
    configsByName.forEach((name, config) ->
        variants.add(readVariant(name, toEntryOptions("variants." + name, config, "recipe"))));
    return variants;
  }

  private Variant readVariant(String name, Options options) {
    String recipeName =
        rootOptions.value("recipe").isEmpty()
            ? options.text("recipe")
            : options.text("recipe", rootOptions.text("recipe"));
    Recipe recipe = recipeLoader.loadRecipe(recipeName, getBaseDirectory());
    for (Options section : List.of(rootOptions, options)) {
      for (var setting : readMap(section, "set").entrySet()) {
        recipe = overrideValue(recipe, setting.getKey(), setting.getValue());
      }
    }
    String defaultWeights = resolveWeights(rootOptions.text("weights", RunRecord.NO_WEIGHTS));
    String weightsSource =
        options.value("weights").isPresent()
            ? resolveWeights(options.text("weights"))
            : Objects.requireNonNullElse(overrides.weightsSource(), defaultWeights);
    options.rejectUnknown();
    return new Variant(name, recipe, weightsSource);
  }

  private static Stream<Variant> expandGridAxis(Variant variant, String key, List<?> values) {
    String namePrefix = variant.name().isEmpty() ? "" : variant.name() + ", ";
    return values.stream()
        .map(value -> {
          Recipe recipe = overrideValue(variant.recipe(), key, value);
          return new Variant(namePrefix + key + "=" + value, recipe, variant.weights());
        });
  }

  private static Recipe overrideValue(Recipe recipe, String key, @Nullable Object value) {
    return transformRecipe(recipe, currentRecipe -> currentRecipe.withValue(key, value));
  }

  private Variant applyOverrides(Variant variant) {
    Recipe recipe = transformRecipe(variant.recipe(), overrides.recipeTransform());
    return new Variant(variant.name(), recipe, variant.weights());
  }

  /// Rejects a change of `train.seed`, which each trial would silently overwrite.
  private static Recipe transformRecipe(Recipe recipe, UnaryOperator<Recipe> transform) {
    Recipe transformedRecipe = transform.apply(recipe);
    if (!getSeed(transformedRecipe).equals(getSeed(recipe))) {
      throw new BadInputException(
          "a study sets %s itself; list them under 'seeds'".formatted(Trial.SEED_KEY));
    }
    return transformedRecipe;
  }

  private static Optional<Object> getSeed(Recipe recipe) {
    return recipe.toOptions().section("train").value("seed");
  }

  private List<ExternalBaseline> readExternalBaselines() {
    Map<String, @Nullable Object> configsByName = readMap(rootOptions, "rivals");
    overrides.externalBaselines().keySet().forEach(name -> configsByName.putIfAbsent(name, null));
    List<ExternalBaseline> baselines = new ArrayList<>();
    configsByName.forEach((name, config) ->
        baselines.add(
            readExternalBaseline(name, toEntryOptions("rivals." + name, config, "results"))));
    return baselines;
  }

  private ExternalBaseline readExternalBaseline(String name, Options options) {
    Stream<Path> configuredFiles =
        Stream.concat(
                options.texts("results", List.of()).stream(),
                options.texts("model", List.of()).stream())
            .map(getBaseDirectory()::resolve);
    Path overrideFile = overrides.externalBaselines().get(name);
    Stream<Path> resultsFiles = overrideFile == null ? configuredFiles : Stream.of(overrideFile);
    Double fps = readOptionalNumber(options, "fps");
    ExternalBaseline baseline =
        new ExternalBaseline(
            name,
            resultsFiles.map(StudyConfigReader::toAbsolutePathString).toList(),
            options.value("weights").map(_ -> options.text("weights")).orElse(null),
            new ModelCostMetrics(
                readOptionalNumber(options, "parameters"),
                readOptionalNumber(options, "gflops"),
                readOptionalNumber(options, "megabytes"),
                fps == null ? null : 1000 / fps));
    options.rejectUnknown();
    return baseline;
  }

  private static @Nullable Double readOptionalNumber(Options options, String key) {
    return options.value(key).map(_ -> options.number(key, 0, 1e-3, 1e12)).orElse(null);
  }

  private String resolveWeights(String configuredWeights) {
    return configuredWeights.equals(RunRecord.NO_WEIGHTS)
        ? configuredWeights
        : toAbsolutePathString(getBaseDirectory().resolve(configuredWeights));
  }

  private Path getBaseDirectory() {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  /// Wraps a variant or external baseline. A non-map `value` is shorthand for `defaultKey: value`.
  private static Options toEntryOptions(String keyPath, @Nullable Object value, String defaultKey) {
    return new Options(
        keyPath,
        value instanceof Map<?, ?> map
            ? stringifyKeys(map)
            : Collections.singletonMap(defaultKey, value));
  }

  /// Reads a map with user-defined keys, and preserves null values.
  private static Map<String, @Nullable Object> readMap(Options options, String key) {
    if (options.value(key).orElse(Map.of()) instanceof Map<?, ?> map) {
      return stringifyKeys(map);
    }
    throw options.invalid(key, "a map");
  }

  private static Map<String, @Nullable Object> stringifyKeys(Map<?, ?> map) {
    Map<String, @Nullable Object> copy = new LinkedHashMap<>();
    map.forEach((key, value) -> copy.put(String.valueOf(key), value));
    return copy;
  }

  private static <T> List<T> selectDistinct(
      String key, List<T> configuredValues, List<T> override) {
    return requireDistinct(key, override.isEmpty() ? configuredValues : override);
  }

  private static <T> List<T> requireDistinct(String description, List<T> values) {
    Set<T> uniqueValues = new HashSet<>();
    for (T value : values) {
      if (!uniqueValues.add(value)) {
        throw new BadInputException("'%s' is duplicated in %s".formatted(value, description));
      }
    }
    return values;
  }

  private static String toAbsolutePathString(Path path) {
    return path.toAbsolutePath().normalize().toString();
  }
}
