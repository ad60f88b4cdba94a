package org.lotuspick.data;

import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// A recipe's `data` section: the dataset's format, class mapping and split options.
///
/// @param format the name of a format plug-in; empty to detect it
/// @param trainingSignature of the run's training images; empty if the run did not split them
/// @param properties the section in the form that a recipe stores
public record DataConfig(
    String format,
    Charset encoding,
    ClassMapping classMapping,
    boolean crowdsAreObjects,
    DatasetSplitter splitter,
    String trainingSignature,
    Map<String, Object> properties) {
  /// The section's key in a recipe.
  public static final String KEY = "data";

  private static final OptionSpec<String> FORMAT =
      OptionSpec.text("format", "The label format to read if a directory contains several.")
          .withRole(DatasetFormat.class)
          .withDefaultText("detected");
  private static final OptionSpec<String> ENCODING =
      OptionSpec.text("encoding", "The text encoding of the label files, such as gbk.")
          .withDefault("utf-8");
  private static final OptionSpec<List<String>> CLASSES =
      OptionSpec.texts(
              "classes",
              "Rules that keep, rename and merge classes, as in [pod=green+ripe, stalk].")
          .withDefaultText("all");
  private static final OptionSpec<String> CROWDS =
      OptionSpec.choice(
              "crowds",
              List.of("ignored", "objects"),
              "Whether COCO's crowd annotations are ignore regions or objects.")
          .withDefault("ignored");
  private static final OptionSpec<String> TRAINED_ON =
      OptionSpec.text("trained-on", "The signature of the training images, which train writes.");

  /// The keys of the section.
  public static final OptionSpec<Options> SCHEMA =
      OptionSpec.section(
          KEY,
          "The dataset's format, classes and splits.",
          FORMAT,
          ENCODING,
          CLASSES,
          CROWDS,
          DatasetSplitter.VALIDATION_FRACTION,
          DatasetSplitter.TEST_FRACTION,
          DatasetSplitter.SEED,
          DatasetSplitter.GROUP,
          TRAINED_ON);

  private static Charset readEncoding(Options options) {
    try {
      return Charset.forName(options.get(ENCODING));
    } catch (IllegalArgumentException _) {
      throw options.invalid(ENCODING, "the name of a text encoding, such as gbk or windows-1252");
    }
  }

  /// Parses the `data` section of a recipe or of model metadata; uses defaults if it is missing.
  public static DataConfig of(Map<String, ?> recipe) {
    Options options = new Options("", recipe).get(SCHEMA);
    Map<String, Object> properties = new TreeMap<>();
    DataConfig config =
        new DataConfig(
            options.find(FORMAT).orElse(""),
            readEncoding(options),
            new ClassMapping(options.find(CLASSES).orElse(List.of())),
            options.get(CROWDS).equals("objects"),
            DatasetSplitter.of(options),
            options.find(TRAINED_ON).orElse(""),
            Collections.unmodifiableMap(properties));
    options.rejectUnknown();
    options.keys().forEach(key -> properties.put(key, options.value(key).orElseThrow()));
    return config;
  }

  /// Whether `examples` are the images that the run split.
  public boolean matchesSplitImages(List<Example> examples) {
    return ContentHashes.matchesSignature(trainingSignature, examples);
  }

  /// Whether any of `validation`, `test`, `seed` or `group` is set.
  public boolean hasSplitOptions() {
    return splitter.toMap().keySet().stream().anyMatch(properties::containsKey);
  }

  /// Adds the options of `appliedSplitter` and the signature of `trainingExamples`.
  public DataConfig withResolvedSplit(
      DatasetSplitter appliedSplitter, List<Example> trainingExamples) {
    Map<String, Object> resolvedProperties = new TreeMap<>(properties);
    resolvedProperties.putAll(appliedSplitter.toMap());
    resolvedProperties.put(TRAINED_ON.getKey(), ContentHashes.computeSignature(trainingExamples));
    return of(Map.of(KEY, resolvedProperties));
  }

  /// For a dataset that has its own splits.
  public DataConfig withoutSplitOptions() {
    Map<String, Object> remainingProperties = new TreeMap<>(properties);
    remainingProperties.keySet().removeAll(splitter.toMap().keySet());
    remainingProperties.remove(TRAINED_ON.getKey());
    return of(Map.of(KEY, remainingProperties));
  }
}
