package org.lotuspick.api.data;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Derives split names from directory names, file names and keys.
public final class SplitNames {
  /// COCO's directory names end in a year.
  private static final Pattern STANDARD_SPLIT_PATTERN =
      Pattern.compile(
          "(?i)(?:(train(?:ing)?)|(val(?:id(?:ation)?)?)|test(?:ing)?)"
              + "(?:20\\d\\d|[-_ ]?(?:images|set|data))?");

  /// Without a separator, the suffix must be a capital or a number, so `tests` does not match.
  private static final Pattern NAMED_TEST_PATTERN =
      Pattern.compile("(?i:test(?:[-_ ]?set)?)(?:[-_ ]+(.+)|([A-Z]|\\d+))");

  private SplitNames() {}

  /// The canonical split name for `alias`: `train`, `val`, `test`, or a named test set such as
  /// `test-a` for `testA` and `Test_A`.
  public static Optional<String> of(String alias) {
    Matcher standardMatcher = STANDARD_SPLIT_PATTERN.matcher(alias.strip());
    if (standardMatcher.matches()) {
      return Optional.of(
          standardMatcher.group(1) != null
              ? Dataset.TRAINING
              : standardMatcher.group(2) != null ? Dataset.VALIDATION : Dataset.TEST);
    }
    Matcher namedTestMatcher = NAMED_TEST_PATTERN.matcher(alias.strip());
    return namedTestMatcher.matches()
        ? Optional.of(
            toTestSplitName(
                Objects.requireNonNullElse(namedTestMatcher.group(1), namedTestMatcher.group(2))))
        : Optional.empty();
  }

  /// The split name of the test set called `name`.
  public static String toTestSplitName(String name) {
    return Dataset.TEST + "-" + ClassNames.toKey(name);
  }

  /// Whether `split` is `test` or a named test set.
  public static boolean isTestSplit(String split) {
    return split.equals(Dataset.TEST) || split.startsWith(toTestSplitName(""));
  }
}
