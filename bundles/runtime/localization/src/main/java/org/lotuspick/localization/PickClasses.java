package org.lotuspick.localization;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.vision.Instance;

/// The fruit classes to pick, and the stalk class.
///
/// @param stalkClass null if there is no stalk class; fruits then get centers but no grasp points
public record PickClasses(Set<String> fruitClasses, @Nullable String stalkClass) {
  private static final Pattern STALK_NAME_PATTERN =
      Pattern.compile("(?i)(stalk|stem|peduncle|pedicel)s?");

  /// Resolves class names against the `classNames` of a model or a dataset, ignoring case.
  ///
  /// @param fruitNames empty for every class except the stalk class
  /// @param stalkName null for the single class named stalk, stem, peduncle or pedicel, if any
  public static PickClasses resolve(
      List<String> classNames, List<String> fruitNames, @Nullable String stalkName) {
    String stalkClass =
        stalkName == null
            ? findDefaultStalkClass(classNames)
            : findClass("stalk class", stalkName, classNames);
    List<String> nonStalkClasses =
        classNames.stream().filter(name -> !name.equals(stalkClass)).toList();
    if (nonStalkClasses.isEmpty()) {
      throw new BadInputException(
          "picking requires a fruit class other than '%s'".formatted(stalkClass));
    }
    return new PickClasses(
        Set.copyOf(
            fruitNames.isEmpty()
                ? nonStalkClasses
                : fruitNames.stream()
                    .map(name -> findClass("fruit class", name, nonStalkClasses))
                    .toList()),
        stalkClass);
  }

  /// A warning if there is no stalk class and one of several fruit classes may actually be one.
  public Optional<String> getNotice() {
    return stalkClass == null && fruitClasses.size() > 1
        ? Optional.of(
            "no stalk class was found, so only fruit centers are reported; specify one with --stalk")
        : Optional.empty();
  }

  boolean isPickable(Instance instance) {
    return fruitClasses.contains(instance.className());
  }

  boolean isStalk(Instance instance) {
    return instance.className().equals(stalkClass);
  }

  private static @Nullable String findDefaultStalkClass(List<String> classNames) {
    List<String> matchingClasses =
        classNames.stream().filter(STALK_NAME_PATTERN.asMatchPredicate()).toList();
    if (matchingClasses.size() > 1) {
      throw new BadInputException(
          "the stalk class is ambiguous; specify one of %s with --stalk"
              .formatted(String.join(", ", classNames)));
    }
    return matchingClasses.isEmpty() ? null : matchingClasses.getFirst();
  }

  private static String findClass(String kind, String name, List<String> classNames) {
    return classNames.stream()
        .filter(className -> ClassNames.toKey(className).equals(ClassNames.toKey(name)))
        .findFirst()
        .orElseThrow(() -> BadInputException.unknown(kind, name, classNames));
  }
}
