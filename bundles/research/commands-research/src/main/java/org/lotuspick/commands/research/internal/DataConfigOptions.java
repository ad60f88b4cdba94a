package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.recipe.Recipe;
import picocli.CommandLine.Option;

/// The CLI options that override the keys of a recipe's `data` section.
final class DataConfigOptions {
  private final Map<String, Object> overrides = new LinkedHashMap<>();

  @Option(
      names = "--classes",
      paramLabel = "RULE,...",
      description = "Keep, rename and merge classes, as in pod=green+ripe,stalk.")
  void setClasses(String rules) {
    overrides.put("classes", List.of(rules.split(",")));
  }

  @Option(
      names = "--validation",
      paramLabel = "FRACTION",
      description = "Hold out this fraction for validation; see 'help data'.")
  void setValidationFraction(double fraction) {
    overrides.put("validation", fraction);
  }

  @Option(
      names = "--test",
      paramLabel = "FRACTION",
      description = "Hold out this fraction as a test set.")
  void setTestFraction(double fraction) {
    overrides.put("test", fraction);
  }

  @Option(
      names = "--group",
      paramLabel = "RULE",
      description =
          "Keep images in one split: by 'folder', or by a regex match in their file names.")
  void setGroupRule(String rule) {
    overrides.put("group", rule);
  }

  @Option(names = "--split-seed", paramLabel = "N", description = "The random seed of the split.")
  void setSplitSeed(int seed) {
    overrides.put("seed", seed);
  }

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = "The label format to read if a directory contains several.")
  void setFormat(String name) {
    overrides.put("format", name);
  }

  @Option(
      names = "--crowds",
      paramLabel = "AS",
      description = "COCO's crowds are 'ignored' or 'objects'.")
  void setCrowdMode(String mode) {
    overrides.put("crowds", mode);
  }

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The text encoding of the label files, such as gbk .")
  void setEncoding(String name) {
    overrides.put("encoding", name);
  }

  boolean hasOverrides() {
    return !overrides.isEmpty();
  }

  private DataConfig toDataConfig() {
    return DataConfig.of(Map.of(DataConfig.KEY, overrides));
  }

  /// Opens a dataset with the split of the model's training run, unless the options define one.
  ///
  /// @param modelRecipe the recipe from the model metadata; empty if there is no model
  Dataset openDataset(
      DatasetLoader datasetLoader, Path path, Map<String, Object> modelRecipe, Progress progress) {
    Map<String, Object> recipe = applyTo(new Recipe("", modelRecipe)).values();
    boolean shouldSplit = toDataConfig().hasSplitOptions();
    return shouldSplit || modelRecipe.isEmpty()
        ? datasetLoader.requireValid(
            datasetLoader.read(path, DataConfig.of(recipe), shouldSplit, progress).dataset(),
            progress)
        : datasetLoader.openForModel(path, recipe, progress);
  }

  /// Returns `recipe` with the overrides applied.
  Recipe applyTo(Recipe recipe) {
    return hasOverrides() ? recipe.withValue(DataConfig.KEY, overrides) : recipe;
  }
}
