package org.lotuspick.recipe;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.api.part.OptionSpec.USE_KEY;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.Options;
import org.lotuspick.support.io.YamlParser;

/// A recipe with its bases merged in.
public record Recipe(String name, Map<String, Object> values) {

  /// Keys that belong to a role, not to the part that implements it.
  private static final Set<String> ROLE_KEYS =
      Set.of("levels", "conv", "fuse", "at", "masks", "least-side", "expected-iou", "momentum");

  /// A new view of `values`, in which no key is marked as read.
  public Options toOptions() {
    return new Options("", values);
  }

  /// Applies overrides such as `attention.use=se`, whose values are YAML.
  public Recipe withSettings(List<String> settings) {
    Recipe recipe = this;
    for (String setting : settings) {
      String[] keyAndValue = setting.split("=", 2);
      if (keyAndValue.length < 2 || keyAndValue[0].isBlank() || keyAndValue[1].isBlank()) {
        throw new BadInputException("a setting is KEY=VALUE, not '%s'".formatted(setting));
      }
      recipe =
          recipe.withValue(keyAndValue[0].strip(), YamlParser.parseValue(keyAndValue[1], setting));
    }
    return recipe;
  }

  /// Sets the dotted `key` to `value`, or removes it if `value` is null.
  public Recipe withValue(String key, @Nullable Object value) {
    List<String> path = List.of(key.split("\\.", -1));
    Map<String, @Nullable Object> override = Collections.singletonMap(path.getLast(), value);
    for (String section : path.subList(0, path.size() - 1).reversed()) {
      override = Collections.singletonMap(section, override);
    }
    return new Recipe(name, mergeValues(values, override));
  }

  /// Sections merge key by key, and null removes a key. Selecting another part drops the options of
  /// the previous part.
  public static Map<String, Object> mergeValues(Map<?, ?> base, Map<?, ?> overrides) {
    Options.rejectDecimalCommas(overrides);
    Map<String, Object> mergedValues = new LinkedHashMap<>();
    base.forEach((key, value) -> mergedValues.put(String.valueOf(key), requireNonNull(value)));
    if (overrides.containsKey(USE_KEY)
        && !Objects.equals(overrides.get(USE_KEY), base.get(USE_KEY))) {
      mergedValues.keySet().retainAll(ROLE_KEYS);
    }
    overrides.forEach((key, value) ->
        mergedValues.compute(
            String.valueOf(key),
            (_, oldValue) ->
                switch (value) {
                  case null -> null;
                  case Map<?, ?> section -> mergeValues(asSection(oldValue), section);
                  case String partName
                      when oldValue instanceof Map<?, ?> section && section.containsKey(USE_KEY) ->
                      mergeValues(section, Map.of(USE_KEY, partName));
                  default -> value;
                }));
    return mergedValues;
  }

  private static Map<?, ?> asSection(@Nullable Object value) {
    return switch (value) {
      case Map<?, ?> section -> section;
      case String partName -> Map.of(USE_KEY, partName);
      case null, default -> Map.of();
    };
  }
}
