package org.lotuspick.formats.internal.yolo;

import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.api.part.Options;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/// The contents of a dataset's `data.yaml` or `classes.txt`.
///
/// @param names the class names, indexed by the class id in label files
/// @param root the `path` key, or empty
/// @param splits the image directories and list files of each split, as declared
record YoloDatasetConfig(
    Path file, List<String> names, String root, SequencedMap<String, List<String>> splits) {
  /// Marks that `train` and `val` name the same images only for compatibility with other tools.
  static final String UNSPLIT_KEY = "undivided";

  private static final int MAX_NESTING = 20;

  /// Loads the configuration for `path`, which is a YAML file or a dataset directory.
  static YoloDatasetConfig of(Path path, Charset encoding) {
    Path file =
        Files.isDirectory(path)
            ? YoloConfigLocator.findConfigFile(path)
                .orElseThrow(() -> new BadInputException(path + ": no data.yaml or classes.txt"))
            : path;
    if (!YoloConfigLocator.isYaml(file)) {
      return new YoloDatasetConfig(file, readClassList(file, encoding), "", new LinkedHashMap<>());
    }
    YoloDatasetConfig yamlConfig = fromYaml(file, encoding);
    // A subdirectory of a dataset selects only its own images, so the splits are dropped.
    return file.startsWith(path)
        ? yamlConfig
        : new YoloDatasetConfig(file, yamlConfig.names, "", new LinkedHashMap<>());
  }

  private static List<String> readClassList(Path file, Charset encoding) {
    List<String> names = TextFileReader.read(file, encoding).stripTrailing().lines().toList();
    int blankLineIndex = names.stream().map(String::strip).toList().indexOf("");
    if (names.isEmpty() || blankLineIndex >= 0) {
      // Tools disagree on whether a blank line takes a class id, so all later ids are ambiguous.
      throw new BadInputException(
          "%s:%d: a class has no name".formatted(file, Math.max(blankLineIndex, 0) + 1));
    }
    return names;
  }

  private static YoloDatasetConfig fromYaml(Path file, Charset encoding) {
    Map<String, Object> properties = new LinkedHashMap<>();
    if (parse(file, encoding) instanceof Map<?, ?> map) {
      map.forEach((key, value) -> {
        if (value != null && !Set.of("", "null", "~").contains(value)) {
          String name = String.valueOf(key);
          properties.put(SplitNames.of(name).orElse(ClassNames.toKey(name)), value);
        }
      });
    }
    try {
      if (properties.containsKey("kpt_shape")) {
        throw new BadInputException("kpt_shape: keypoints cannot be read, only boxes and polygons");
      }
      Options options = new Options("", properties);
      List<String> names =
          properties.containsKey("nc") && !properties.containsKey("names")
              ? findNames(file, options, encoding)
              : readNames(options);
      if (!options
          .text("nc", String.valueOf(names.size()))
          .matches("0*" + names.size() + "(\\.0*)?")) {
        throw options.invalid("nc", "the number of names, " + names.size());
      }
      return new YoloDatasetConfig(file, names, options.text("path", ""), readSplits(options));
    } catch (BadInputException e) {
      throw e.withLocation(file);
    }
  }

  private static SequencedMap<String, List<String>> readSplits(Options options) {
    SequencedMap<String, List<String>> splits = new LinkedHashMap<>();
    for (String key : options.keys()) {
      if (key.equals(Dataset.TEST) && options.value(key).orElseThrow() instanceof Map) {
        Options testSets = options.section(key);
        for (String name : testSets.keys()) {
          splits.put(SplitNames.toTestSplitName(name), testSets.texts(name, List.of()));
        }
      } else if (SplitNames.of(key).isPresent()
          && !(options.value(key).orElseThrow() instanceof Map)) {
        splits.put(key, options.texts(key, List.of()));
      }
    }
    if (TextFileReader.isTruthy(options.text(UNSPLIT_KEY, ""))
        && Objects.equals(splits.get(Dataset.TRAINING), splits.get(Dataset.VALIDATION))) {
      splits.putFirst(Dataset.ALL, options.texts(Dataset.TRAINING, List.of()));
      splits.keySet().removeAll(Set.of(Dataset.TRAINING, Dataset.VALIDATION));
    }
    return splits;
  }

  /// For a file with only `nc`: the names of a class list below it, or else Ultralytics' defaults.
  private static List<String> findNames(Path file, Options options, Charset encoding) {
    String classCount = options.text("nc");
    if (!classCount.matches("0*[1-9]\\d{0,3}(\\.0*)?")) {
      throw options.invalid("nc", "an integer from 1 to 9999");
    }
    return YoloConfigLocator.findClassList(DirectoryScanner.getDirectory(file))
        .map(listFile -> readClassList(listFile, encoding))
        .orElseGet(() ->
            IntStream.range(0, (int) TextFileReader.parseNumber(classCount))
                .mapToObj(i -> "class_" + i)
                .toList());
  }

  private static List<String> readNames(Options options) {
    Object value = options.value("names").orElse(List.of());
    List<String> names =
        switch (value) {
          case List<?> _ -> options.texts("names", List.of());
          case Map<?, ?> map ->
              IntStream.range(0, map.size())
                  .mapToObj(classId -> options.section("names").text(String.valueOf(classId)))
                  .toList();
          default -> throw options.invalid("names", "a list such as [pod, stalk]");
        };
    if (names.isEmpty() || names.stream().anyMatch(String::isBlank)) {
      throw new BadInputException("'names' must name every class, as in names: [pod, stalk]");
    }
    return names;
  }

  /// Parses every scalar as a string, so that classes named `no` or `01` keep their names.
  private static @Nullable Object parse(Path file, Charset encoding) {
    // Text copied from a web page has no-break spaces, which YAML does not treat as whitespace.
    String text = TextFileReader.read(file, encoding).replace('\u00A0', ' ');
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new FailsafeSchema())
            .setTagConstructors(Map.of(Tag.NULL, _ -> ""))
            .build();
    try {
      int nestingDepth = 0;
      for (Event event : new Parse(settings).parseString(text)) {
        nestingDepth += event instanceof CollectionStartEvent ? 1 : 0;
        nestingDepth -= event instanceof CollectionEndEvent ? 1 : 0;
        if (nestingDepth > MAX_NESTING) {
          throw new BadInputException(
              "%s: nested past the limit of %d levels".formatted(file, MAX_NESTING));
        }
      }
      return new Load(settings).loadFromString(text);
    } catch (MarkedYamlEngineException e) {
      String lineSuffix = e.getProblemMark().map(mark -> ":" + (mark.getLine() + 1)).orElse("");
      throw new BadInputException(file + lineSuffix + ": not valid YAML: " + e.getProblem(), e);
    } catch (YamlEngineException e) {
      String message = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new BadInputException(file + ": not valid YAML: " + message, e);
    }
  }
}
