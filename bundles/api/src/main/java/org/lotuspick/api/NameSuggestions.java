package org.lotuspick.api;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;

/// Builds the suggestions in the error message for an unknown name.
public final class NameSuggestions {
  private NameSuggestions() {}

  /// Lists `validNames`, and suggests the one that is equivalent or closest to `inputName`.
  public static String formatSuggestions(String inputName, Collection<String> validNames) {
    return formatChoices(
        validNames,
        listEquivalents(inputName).stream()
            .filter(validNames::contains)
            .findFirst()
            .or(() -> findClosestName(inputName, validNames)));
  }

  /// Lists `validNames`, followed by `suggestion`.
  public static String formatChoices(Collection<String> validNames, Optional<String> suggestion) {
    return (validNames.isEmpty()
            ? "there are none"
            : "choose from " + String.join(", ", new TreeSet<>(validNames)))
        + suggestion.map("; did you mean '%s'?"::formatted).orElse("");
  }

  /// The keys, flags, commands and parts that correspond to another tool's `term`, best first.
  public static List<String> listEquivalents(String term) {
    return ForeignTerms.listEquivalents(term);
  }

  /// The name in `validNames` of which `inputName` is a likely typo.
  public static Optional<String> findClosestName(String inputName, Collection<String> validNames) {
    return validNames.stream()
        .sorted()
        .filter(name ->
            computeEditDistance(inputName, name) <= Math.clamp(inputName.length() / 3, 1, 3))
        .min(Comparator.comparingInt(name -> computeEditDistance(inputName, name)));
  }

  /// The case-insensitive Damerau-Levenshtein (optimal string alignment) distance.
  private static int computeEditDistance(String inputName, String name) {
    char[] inputChars = inputName.toLowerCase(Locale.ROOT).toCharArray();
    char[] nameChars = name.toLowerCase(Locale.ROOT).toCharArray();
    if (Math.abs(inputChars.length - nameChars.length) > 3 || inputChars.length > 200) {
      return Integer.MAX_VALUE;
    }
    int[][] distances = new int[inputChars.length + 1][nameChars.length + 1];
    for (int i = 0; i <= inputChars.length; i++) {
      for (int j = 0; j <= nameChars.length; j++) {
        if (i == 0 || j == 0) {
          distances[i][j] = i + j;
          continue;
        }
        int substitutionCost =
            distances[i - 1][j - 1] + (inputChars[i - 1] == nameChars[j - 1] ? 0 : 1);
        distances[i][j] =
            Math.min(substitutionCost, Math.min(distances[i - 1][j], distances[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && inputChars[i - 1] == nameChars[j - 2]
            && inputChars[i - 2] == nameChars[j - 1]) {
          distances[i][j] = Math.min(distances[i][j], distances[i - 2][j - 2] + 1);
        }
      }
    }
    return distances[inputChars.length][nameChars.length];
  }
}
