package org.lotuspick.commands.internal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.part.OptionSpec;

/// An option with its dotted `key` in a recipe or in the robot's configuration.
public record OptionEntry(String key, OptionSpec<?> spec) {
  /// Lists `specs` and their descendants, depth first.
  ///
  /// @param path the section that contains `specs`; empty for the root
  public static List<OptionEntry> flattenOptions(String path, List<? extends OptionSpec<?>> specs) {
    return specs.stream()
        .flatMap(spec -> {
          String parentPath = spec.getSectionPath().isEmpty() ? path : spec.getSectionPath();
          String key = parentPath.isEmpty() ? spec.getKey() : parentPath + "." + spec.getKey();
          return Stream.concat(
              Stream.of(new OptionEntry(key, spec)),
              flattenOptions(key, spec.getChildren()).stream());
        })
        .toList();
  }

  /// The section that holds the options of `partName`, if this entry configures that part.
  String getPartPath(String partName) {
    return spec.getType() == OptionSpec.Type.PARTS ? key + "." + partName : key;
  }

  /// The type, with the unit in parentheses.
  public String formatType() {
    String typeName =
        switch (spec.getType()) {
          case BOOLEAN -> "boolean";
          case INTEGER -> "integer";
          case NUMBER -> "number";
          case STRING -> spec.getRole().isEmpty() ? "string" : spec.getRole() + " name";
          case NUMBERS -> "list of numbers";
          case STRINGS -> "list of strings";
          case STRING_OR_NUMBERS -> "string or list of numbers";
          case SECTION, PARTS -> "section";
        };
    return spec.getUnit().isEmpty() ? typeName : "%s (%s)".formatted(typeName, spec.getUnit());
  }

  /// Two lines for `help`.
  String formatHelp() {
    String defaultText = spec.getDefaultText().isEmpty() ? "" : "default: " + spec.getDefaultText();
    String attributeSummary =
        Stream.of(formatType(), spec.getRange(), defaultText)
            .filter(attribute -> !attribute.isEmpty())
            .collect(Collectors.joining("; "));
    return "  %s: %s\n      %s".formatted(key, attributeSummary, spec.getDescription());
  }
}
