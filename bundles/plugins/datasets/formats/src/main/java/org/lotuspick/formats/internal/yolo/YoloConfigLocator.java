package org.lotuspick.formats.internal.yolo;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.formats.internal.files.DirectoryScanner;
import org.lotuspick.formats.internal.files.TextFileReader;
import org.lotuspick.imaging.ImageCodec;

/// Finds the file that holds a [YoloDatasetConfig].
final class YoloConfigLocator {
  private static final Set<String> CLASS_LIST_FILE_NAMES =
      Set.of("classes.txt", "obj.names", "classes.names");

  private static final Pattern CLASS_KEY = Pattern.compile("(?m)names|^nc *:");

  /// The directory levels that are searched up or down, enough to start from `valid/images`.
  private static final int MAX_SEARCH_DEPTH = 2;

  private YoloConfigLocator() {}

  static boolean isYaml(Path file) {
    return DirectoryScanner.getNormalizedName(file).matches(".*\\.ya?ml")
        && Files.isRegularFile(file);
  }

  static boolean isClassList(Path file) {
    return CLASS_LIST_FILE_NAMES.contains(DirectoryScanner.getNormalizedName(file));
  }

  /// Returns the YAML file in `directory`, else a class list in it, else the configuration file of
  /// an enclosing dataset.
  static Optional<Path> findConfigFile(Path directory) {
    List<Path> yamlFiles =
        DirectoryScanner.listEntries(directory).stream().filter(YoloConfigLocator::isYaml).toList();
    return yamlFiles.stream()
        .filter(YoloConfigLocator::hasDefaultYamlName)
        .findFirst()
        .or(() -> findUniqueYamlWithClasses(directory, yamlFiles))
        .or(() -> findClassList(directory))
        .or(() -> findEnclosingConfigFile(directory));
  }

  private static Optional<Path> findEnclosingConfigFile(Path directory) {
    Path absolutePath = directory.toAbsolutePath().normalize();
    boolean isPartOfDataset =
        absolutePath.toString().toLowerCase(Locale.ROOT).contains("images")
            || Files.isDirectory(directory.resolve("images"));
    return DirectoryScanner.streamAncestors(absolutePath)
        .skip(1)
        .limit(MAX_SEARCH_DEPTH)
        .filter(ancestor -> isPartOfDataset && Files.isReadable(ancestor))
        .flatMap(ancestor -> Stream.of(ancestor, ancestor.resolve("labels")))
        .flatMap(ancestor -> DirectoryScanner.listEntries(ancestor).stream())
        .filter(file -> hasDefaultYamlName(file) || isClassList(file))
        .findFirst();
  }

  /// The first class list in a directory or below it.
  static Optional<Path> findClassList(Path directory) {
    return findClassLists(directory, MAX_SEARCH_DEPTH).findFirst();
  }

  static boolean hasDefaultYamlName(Path file) {
    return DirectoryScanner.getNormalizedName(file).matches("data(set)?\\.ya?ml");
  }

  private static Optional<Path> findUniqueYamlWithClasses(Path directory, List<Path> yamlFiles) {
    // The keys are ASCII, and Latin-1 decodes any bytes.
    List<Path> candidates =
        yamlFiles.stream()
            .filter(file ->
                CLASS_KEY.matcher(TextFileReader.read(file, StandardCharsets.ISO_8859_1)).find())
            .toList();
    if (candidates.size() > 1) {
      throw new BadInputException(
          "%s: both %s and %s may be its configuration; specify the file"
              .formatted(
                  directory, candidates.get(0).getFileName(), candidates.get(1).getFileName()));
    }
    return candidates.stream().findFirst();
  }

  private static Stream<Path> findClassLists(Path directory, int maxDepth) {
    List<Path> files = DirectoryScanner.listEntries(directory);
    Stream<Path> nestedClassLists =
        files.stream()
            .filter(file -> maxDepth > 0 && !ImageCodec.isImage(file) && Files.isReadable(file))
            .flatMap(file -> findClassLists(file, maxDepth - 1));
    return Stream.concat(files.stream().filter(YoloConfigLocator::isClassList), nestedClassLists);
  }
}
