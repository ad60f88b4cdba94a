package org.lotuspick.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;

/// Selects, renames and merges classes.
///
/// @param rules one per retained class: its name, or `NEW=OLD+OLD`; empty retains all classes
public record ClassMapping(List<String> rules) {
  /// Returns `dataset` with its classes mapped.
  ///
  /// @throws BadInputException if a rule names a class that the dataset lacks
  public Dataset apply(Dataset dataset) {
    return apply(dataset, true);
  }

  /// For a dataset other than the training one, which may lack a class or already use its new name.
  public Dataset applyLeniently(Dataset dataset) {
    return apply(dataset, false);
  }

  private Dataset apply(Dataset dataset, boolean isStrict) {
    List<String> sourceNames = dataset.classes();
    List<String> targetNames = new ArrayList<>();
    int[] newIndexes = new int[sourceNames.size()];
    Arrays.fill(newIndexes, -1);
    for (String rule : rules) {
      String[] ruleParts =
          ClassNames.findIndex(sourceNames, rule) >= 0 ? new String[] {rule} : rule.split("=", 2);
      String targetName = ruleParts[0].strip();
      if (targetName.isEmpty()) {
        throw new BadInputException("classes: '%s' gives the class no name".formatted(rule));
      }
      if (ClassNames.findIndex(targetNames, targetName) < 0) {
        targetNames.add(targetName);
      }
      int targetIndex = ClassNames.findIndex(targetNames, targetName);
      List<String> ruleSources = parseSourceNames(ruleParts[ruleParts.length - 1], sourceNames);
      boolean isAlreadyRenamed =
          !isStrict
              && ruleSources.stream()
                  .allMatch(ruleSource -> ClassNames.findIndex(sourceNames, ruleSource) < 0);
      for (String source : isAlreadyRenamed ? List.of(targetName) : ruleSources) {
        int sourceIndex = ClassNames.findIndex(sourceNames, source);
        if (sourceIndex < 0 && isStrict) {
          throw BadInputException.unknown("class", source.strip(), sourceNames);
        }
        if (sourceIndex < 0) {
          continue;
        }
        int oldIndex = newIndexes[sourceIndex];
        if (oldIndex >= 0 && oldIndex != targetIndex) {
          throw new BadInputException(
              "classes: '%s' cannot become both '%s' and '%s'"
                  .formatted(sourceNames.get(sourceIndex), targetNames.get(oldIndex), targetName));
        }
        newIndexes[sourceIndex] = targetIndex;
      }
    }

    return Arrays.stream(newIndexes).allMatch(targetIndex -> targetIndex < 0)
        ? dataset
        : dataset.withClasses(targetNames, newIndexes);
  }

  private static List<String> parseSourceNames(String expression, List<String> sourceNames) {
    return ClassNames.findIndex(sourceNames, expression) >= 0
        ? List.of(expression)
        : List.of(expression.split("\\+", -1));
  }
}
