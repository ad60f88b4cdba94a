package org.lotuspick.formats.internal.yolo;

import static org.lotuspick.formats.internal.files.DirectoryScanner.getDirectory;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.formats.internal.files.AnnotationImporter;
import org.lotuspick.formats.internal.files.DirectoryScanner;

/// Finds the class list that a label file's class ids refer to. LabelImg writes a `classes.txt`
/// into each directory, in the order in which the classes were first used there.
final class ClassListResolver {
  private static final String CONFLICT_ISSUE_KIND = "conflicting class lists";

  private final Path root;
  private final YoloDatasetConfig config;
  private final Path configFile;
  private final AnnotationImporter importer;
  private final List<Integer> defaultIndexes;
  private final Map<Path, List<Integer>> indexesByDirectory = new HashMap<>();
  private final Map<Path, List<Integer>> indexesByList = new LinkedHashMap<>();
  private final Set<Path> directoriesWithoutList = new LinkedHashSet<>();

  /// Registers the classes of `config`, which get the first indexes.
  ClassListResolver(YoloDatasetConfig config, AnnotationImporter importer) {
    this.root = importer.source.toAbsolutePath().normalize();
    this.config = config;
    this.configFile = config.file().toAbsolutePath().normalize();
    this.importer = importer;
    this.defaultIndexes = declareClasses(config);
    indexesByList.put(configFile, defaultIndexes);
  }

  /// The dataset's class index for each class id in `labelFile`.
  List<Integer> getClassIndexes(Path labelFile, Path image) {
    return indexesByDirectory.computeIfAbsent(
        getDirectory(labelFile), directory -> readNearestList(directory, getDirectory(image)));
  }

  /// A directory without a list may use another's only if all lists have the same class order.
  void reportAmbiguities() {
    if (Set.copyOf(indexesByList.values()).size() > 1) {
      String message =
          "it has no classes.txt, and the lists of other directories differ: "
              + indexesByList.keySet();
      directoriesWithoutList.forEach(
          directory -> importer.reportError(CONFLICT_ISSUE_KIND, directory, 0, message));
    }
  }

  private List<Integer> readNearestList(Path labelDirectory, Path imageDirectory) {
    Optional<Path> listFile =
        Stream.of(labelDirectory, imageDirectory)
            .flatMap(directory ->
                DirectoryScanner.streamAncestors(directory.toAbsolutePath().normalize()))
            .filter(path -> path.startsWith(root) || path.startsWith(getDirectory(configFile)))
            .sorted((a, b) -> b.getNameCount() - a.getNameCount())
            .flatMap(directory -> findList(directory).stream())
            .findFirst();
    if (listFile.isEmpty()) {
      directoriesWithoutList.add(labelDirectory);
    }
    return indexesByList.computeIfAbsent(listFile.orElse(configFile), this::readList);
  }

  private Optional<Path> findList(Path directory) {
    return directory.equals(getDirectory(configFile))
        ? Optional.of(configFile)
        : DirectoryScanner.listEntries(directory).stream()
            .filter(file ->
                YoloConfigLocator.isClassList(file) || YoloConfigLocator.hasDefaultYamlName(file))
            .findFirst();
  }

  /// Other trainers read only the YAML file, so its names take precedence, and may be translations.
  /// A list that assigns another id to one of those names makes the labels ambiguous.
  private List<Integer> readList(Path file) {
    boolean hasYaml = YoloConfigLocator.isYaml(configFile);
    try {
      YoloDatasetConfig localConfig = YoloDatasetConfig.of(file, importer.encoding);
      if (!hasYaml) {
        return declareClasses(localConfig);
      }
      List<String> names = localConfig.names();
      for (int classId = 0; classId < names.size(); classId++) {
        if (isRenumbered(names.get(classId), classId)) {
          String message =
              "'%s' is class %d here, but not in %s; remove the file that the labels do not follow"
                  .formatted(names.get(classId), classId, config.file());
          importer.reportError(CONFLICT_ISSUE_KIND, file, 0, message);
          break;
        }
      }
    } catch (BadInputException e) {
      Severity severity = hasYaml ? Severity.WARNING : Severity.ERROR;
      importer.builder.report(DatasetIssue.of(severity, "unreadable class lists", file, e));
    }
    return defaultIndexes;
  }

  private boolean isRenumbered(String name, int classId) {
    int firstIndex = ClassNames.findIndex(config.names(), name);
    return firstIndex >= 0
        && (classId >= defaultIndexes.size()
            || !defaultIndexes.get(classId).equals(defaultIndexes.get(firstIndex)));
  }

  private List<Integer> declareClasses(YoloDatasetConfig classList) {
    return classList.names().stream()
        .map(name -> importer.builder.classIndex(name, classList.file()))
        .toList();
  }
}
