package org.lotuspick.recipe.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.Options;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.recipe.RecipeSchema;
import org.lotuspick.support.io.FormatVersion;
import org.lotuspick.support.io.YamlParser;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/// Reads YAML files, and merges each with its bases.
@Component
public final class DefaultRecipeLoader implements RecipeLoader {
  private static final String FILE_EXTENSION = ".yaml";
  private static final Pattern SCALED_NAME_PATTERN =
      Pattern.compile("(yolov?\\d+)([nsmlx])(u?(?:-seg)?)");
  private static final int MAX_INHERITANCE_DEPTH = 16;

  private final Path bundledDirectory;

  @Activate
  public DefaultRecipeLoader(BundleContext context) {
    this(Path.of(context.getProperty("lotus.home"), "models"));
  }

  public DefaultRecipeLoader(Path bundledDirectory) {
    this.bundledDirectory = bundledDirectory;
  }

  @Override
  public List<String> listNames() {
    try (Stream<Path> files = Files.list(bundledDirectory)) {
      return files
          .filter(file -> file.toString().endsWith(FILE_EXTENSION))
          .map(DefaultRecipeLoader::getRecipeName)
          .sorted()
          .toList();
    } catch (IOException e) {
      throw BadInputException.of(bundledDirectory, e);
    }
  }

  @Override
  public Recipe loadRecipe(String nameOrPath) {
    return loadRecipe(nameOrPath, Path.of(""));
  }

  @Override
  public Recipe loadRecipe(String nameOrPath, Path baseDirectory) {
    return new Recipe(
        findRecipeFile(nameOrPath, baseDirectory)
            .map(DefaultRecipeLoader::getRecipeName)
            .orElse(nameOrPath),
        resolveRecipe(nameOrPath, baseDirectory, Map.of(), new HashSet<>(), 0));
  }

  /// A bundled YOLO recipe also goes by the names of its other scales, such as `yolo11m-seg`.
  private Map<String, Object> resolveRecipe(
      String nameOrPath,
      Path baseDirectory,
      Map<String, Object> inheritedValues,
      Set<Path> mergedFiles,
      int inheritanceDepth) {
    Optional<Path> file = findRecipeFile(nameOrPath, baseDirectory);
    if (file.isPresent()) {
      return resolveInheritance(file.get(), inheritedValues, mergedFiles, inheritanceDepth);
    }
    Matcher scaledName = SCALED_NAME_PATTERN.matcher(nameOrPath);
    for (String name : listNames()) {
      if (scaledName.matches() && name.matches(scaledName.replaceFirst("$1[ns]$3"))) {
        return Recipe.mergeValues(
            resolveRecipe(name, baseDirectory, inheritedValues, mergedFiles, inheritanceDepth),
            Map.of("scale", nameOrPath.replaceFirst(SCALED_NAME_PATTERN.pattern(), "$2")));
      }
    }
    throw BadInputException.unknown("recipe or file", nameOrPath, listNames());
  }

  /// Merges the bases of `file`, in order, and then `file` itself into `inheritedValues`. A shared
  /// base is merged only once, or it would revert the overrides that were merged after it.
  private Map<String, Object> resolveInheritance(
      Path file, Map<String, Object> inheritedValues, Set<Path> mergedFiles, int inheritanceDepth) {
    Path normalizedPath = file.toAbsolutePath().normalize();
    if (mergedFiles.contains(normalizedPath)) {
      return inheritedValues;
    }
    if (inheritanceDepth > MAX_INHERITANCE_DEPTH) {
      throw new BadInputException(
          "%s: its bases form a cycle, or exceed the maximum inheritance depth of %s"
              .formatted(file, MAX_INHERITANCE_DEPTH));
    }
    Map<Object, @Nullable Object> fileValues =
        new LinkedHashMap<>(
            YamlParser.parseFile(file, "a recipe is a YAML map, such as 'base: lpss-yolov5'"));
    FormatVersion.requireSupportedVersion(
        file + ": recipe",
        new Options(
            file.toString(), Collections.singletonMap("version", fileValues.remove("version"))),
        1);
    String baseKey = RecipeSchema.BASE.getKey();
    Options baseOptions =
        new Options(file.toString(), Collections.singletonMap(baseKey, fileValues.remove(baseKey)));
    Map<String, Object> values = inheritedValues;
    for (String baseName : baseOptions.find(RecipeSchema.BASE).orElse(List.of())) {
      values =
          resolveRecipe(
              baseName,
              requireNonNull(file.toAbsolutePath().getParent()),
              values,
              mergedFiles,
              inheritanceDepth + 1);
    }
    mergedFiles.add(normalizedPath);
    try {
      return Recipe.mergeValues(values, fileValues);
    } catch (BadInputException e) {
      throw e.withLocation(file);
    }
  }

  private Optional<Path> findRecipeFile(String nameOrPath, Path baseDirectory) {
    if (listNames().contains(nameOrPath)) {
      return Optional.of(bundledDirectory.resolve(nameOrPath + FILE_EXTENSION));
    }
    return Stream.of(nameOrPath, nameOrPath + FILE_EXTENSION)
        .map(baseDirectory::resolve)
        .filter(Files::isRegularFile)
        .findFirst();
  }

  private static String getRecipeName(Path file) {
    return String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", "");
  }
}
