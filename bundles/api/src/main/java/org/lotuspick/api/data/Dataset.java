package org.lotuspick.api.data;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;

/// Labeled images, and the issues found while reading them.
///
/// @param source the user-supplied file or directory
/// @param splits the examples by split name; an unsplit dataset has a single entry
/// @param ids by image path, if the format has numeric image and category IDs, as COCO does
public record Dataset(
    Path source,
    List<String> classes,
    SequencedMap<String, List<Example>> splits,
    List<DatasetIssue> problems,
    Map<Path, Ids> ids) {
  /// The name of the training split.
  public static final String TRAINING = "train";

  /// The name of the validation split.
  public static final String VALIDATION = "val";

  /// The name of the held-out test split; see also [SplitNames#toTestSplitName].
  public static final String TEST = "test";

  /// The name of the only split of an unsplit dataset.
  public static final String ALL = "all";

  /// The image ID and category IDs that external tools' results use for one image.
  public record Ids(long photo, Map<Long, String> classes) {}

  /// Copies the collections, but not the list of each split.
  public Dataset {
    classes = List.copyOf(classes);
    splits = Collections.unmodifiableSequencedMap(new LinkedHashMap<>(splits));
    problems = List.copyOf(problems);
    ids = Map.copyOf(ids);
  }

  /// Creates a dataset without numeric IDs, whose images are identified by name.
  public Dataset(
      Path source,
      List<String> classes,
      SequencedMap<String, List<Example>> splits,
      List<DatasetIssue> problems) {
    this(source, classes, splits, problems, Map.of());
  }

  /// The canonical split name for an `alias` such as `valid` or `Validation`.
  public static String splitName(String alias) {
    return SplitNames.of(alias).orElse(alias);
  }

  /// The training split, or all examples if the dataset is unsplit.
  public List<Example> training() {
    return getSplitOrAll(TRAINING);
  }

  /// The validation split, or all examples if the dataset is unsplit.
  public List<Example> validation() {
    return getSplitOrAll(VALIDATION);
  }

  /// The names of the `test` split and of the named test sets, if any.
  public List<String> testSets() {
    return splits.keySet().stream().filter(SplitNames::isTestSplit).toList();
  }

  /// The split called `name`. `all` selects every image, `A` is an alias for `test-a`, and `test`
  /// selects the union of the named test sets if no split has that name.
  public List<Example> split(String name) {
    if (name.equals(ALL)) {
      return mergeSplits(splits.keySet());
    }
    List<Example> examples =
        splits.getOrDefault(splitName(name), splits.get(SplitNames.toTestSplitName(name)));
    if (examples != null) {
      return examples;
    }
    if (splitName(name).equals(TEST) && !testSets().isEmpty()) {
      return mergeSplits(testSets());
    }
    throw new BadInputException(
        "%s has no split '%s'; it has %s"
            .formatted(source, name, String.join(", ", splits.keySet())));
  }

  /// Returns a copy with the same classes and `newSplits`.
  public Dataset withSplits(SequencedMap<String, List<Example>> newSplits) {
    return new Dataset(source, classes, newSplits, problems, ids);
  }

  /// Returns a copy with `additionalProblems` appended.
  public Dataset reporting(List<DatasetIssue> additionalProblems) {
    var allProblems = Stream.concat(problems.stream(), additionalProblems.stream()).toList();
    return new Dataset(source, classes, splits, allProblems, ids);
  }

  /// Returns a copy with `mapper` applied to every example.
  public Dataset mapPhotos(UnaryOperator<Example> mapper) {
    SequencedMap<String, List<Example>> mappedSplits = new LinkedHashMap<>();
    splits.forEach(
        (name, examples) -> mappedSplits.put(name, examples.stream().map(mapper).toList()));
    return withSplits(mappedSplits);
  }

  /// Returns a copy with the classes remapped to `classNames`.
  ///
  /// @param newIndices for each current class, its index in `classNames`; negative to drop it
  public Dataset withClasses(List<String> classNames, int[] newIndices) {
    Map<String, String> newNamesByKey = new HashMap<>();
    for (int i = 0; i < newIndices.length; i++) {
      if (newIndices[i] >= 0) {
        newNamesByKey.put(ClassNames.toKey(classes.get(i)), classNames.get(newIndices[i]));
      }
    }
    // The images of one annotation file share its class table.
    var renamedTables = new IdentityHashMap<Map<Long, String>, Map<Long, String>>();
    Map<Path, Ids> newIds = new HashMap<>();
    ids.forEach((imagePath, oldIds) -> {
      var classTable =
          renamedTables.computeIfAbsent(
              oldIds.classes(), table -> renameClasses(table, newNamesByKey));
      newIds.put(imagePath, new Ids(oldIds.photo(), classTable));
    });
    return new Dataset(source, classNames, splits, problems, newIds)
        .mapPhotos(example -> example.renumbered(index -> newIndices[index]));
  }

  /// A dropped class gets the empty name, which matches no class.
  private static Map<Long, String> renameClasses(
      Map<Long, String> classTable, Map<String, String> newNamesByKey) {
    Map<Long, String> renamedTable = new HashMap<>(classTable);
    renamedTable.replaceAll((_, name) -> newNamesByKey.getOrDefault(ClassNames.toKey(name), ""));
    return renamedTable;
  }

  private List<Example> getSplitOrAll(String name) {
    if (splits.size() == 1) {
      return split(ALL);
    }
    List<Example> unsplitExamples = splits.get(ALL);
    return unsplitExamples == null || splits.containsKey(name) ? split(name) : unsplitExamples;
  }

  private List<Example> mergeSplits(Collection<String> splitNames) {
    return splitNames.stream()
        .flatMap(name -> requireNonNull(splits.get(name)).stream())
        .distinct()
        .toList();
  }
}
