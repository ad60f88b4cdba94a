package org.lotuspick.api.part;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.NameSuggestions;

/// One section of a recipe or configuration. An option is read through its [OptionSpec], or by key
/// if it is not declared. The keys that were read are recorded, and [#rejectUnknown] rejects
/// others.
public final class Options {
  private final String path;
  private final Map<String, ?> values;
  private final Set<String> requestedKeys = new TreeSet<>();
  private final Set<String> declaredKeys = new TreeSet<>();
  private final Map<String, Options> sections = new TreeMap<>();

  /// @param path the dotted path of this section, for messages; empty for the root
  /// @param values strings, numbers, booleans, lists and maps, as parsed from YAML or JSON
  public Options(String path, Map<String, ?> values) {
    this.path = path;
    this.values = values;
  }

  /// Empty options, in which every key has its default value.
  public static Options none() {
    return new Options("", Map.of());
  }

  /// Returns a copy in which `defaults` supplies the keys that have no value. [#rejectUnknown]
  /// accepts those keys, so a part receives only the defaults that it reads.
  public Options withDefaults(Options defaults) {
    Map<String, @Nullable Object> mergedValues = new LinkedHashMap<>();
    mergedValues.putAll(values);
    Options copy = new Options(path, mergedValues);
    copy.requestedKeys.addAll(requestedKeys);
    for (String key : defaults.keys()) {
      if (mergedValues.putIfAbsent(key, defaults.values.get(key)) == null) {
        copy.requestedKeys.add(key);
      }
    }
    return copy;
  }

  /// The keys that have a value, in source order.
  public List<String> keys() {
    return values.keySet().stream().filter(key -> values.get(key) != null).toList();
  }

  /// The validated value of `spec`, or its default. Throws if it has neither.
  public <T> T get(OptionSpec<T> spec) {
    return find(spec).orElseThrow(() -> createMissingKeyException(spec.getKey()));
  }

  /// The validated value of `spec`, or its default; empty if it has neither.
  public <T> Optional<T> find(OptionSpec<T> spec) {
    return value(spec.getKey()).isPresent() || spec.isSection()
        ? Optional.of(spec.parseValue(this))
        : spec.getDefault();
  }

  /// Lets [#rejectUnknown] distinguish the keys of `specs`, if they are never read, from typos.
  public void declare(List<OptionSpec<?>> specs) {
    specs.stream()
        .filter(spec -> spec.getSectionPath().isEmpty())
        .forEach(spec -> declaredKeys.add(spec.getKey()));
  }

  /// The dotted keys that were read from this section, whether or not they have a value.
  public List<String> listRequestedKeys() {
    return requestedKeys.stream().map(this::qualifyKey).toList();
  }

  /// The untyped value of `key`, for keys that accept several types.
  public Optional<Object> value(String key) {
    requestedKeys.add(key);
    return Optional.ofNullable(values.get(key));
  }

  /// The required string value of `key`.
  public String text(String key) {
    return asString(key, value(key).orElseThrow(() -> createMissingKeyException(key)));
  }

  /// The string value of `key`; a number or boolean is converted to a string.
  public String text(String key, String defaultValue) {
    return asString(key, value(key).orElse(defaultValue));
  }

  /// One of `choices`, of which the first is the default.
  public String choice(String key, String... choices) {
    String selectedChoice = text(key, choices[0]);
    if (!List.of(choices).contains(selectedChoice)) {
      throw invalid(key, "one of " + String.join(", ", choices));
    }
    return selectedChoice;
  }

  /// A list of strings; a single string is treated as a one-element list.
  public List<String> texts(String key, List<String> defaultValue) {
    Object value = value(key).orElse(defaultValue);
    return asList(value).stream().map(item -> asString(key, item)).toList();
  }

  /// The boolean value of `key`; only `true` and `false` are accepted.
  public boolean flag(String key, boolean defaultValue) {
    if (value(key).orElse(defaultValue) instanceof Boolean booleanValue) {
      return booleanValue;
    }
    throw invalid(key, "true or false");
  }

  /// A finite number, which may be quoted.
  public double number(String key, double defaultValue) {
    return asNumber(key, value(key).orElse(defaultValue));
  }

  /// A number from `min` to `max`, inclusive.
  public double number(String key, double defaultValue, double min, double max) {
    double number = number(key, defaultValue);
    if (number < min || number > max) {
      throw invalid(
          key, "from %s to %s".formatted(OptionSpec.formatValue(min), OptionSpec.formatValue(max)));
    }
    return number;
  }

  /// A list of numbers; nested lists are flattened in order.
  public List<Double> numbers(String key, List<Double> defaultValue) {
    return flattenLists(value(key).orElse(defaultValue)).map(item -> asNumber(key, item)).toList();
  }

  /// A positive integer.
  public int integer(String key, int defaultValue) {
    return integer(key, defaultValue, 1, Integer.MAX_VALUE);
  }

  /// An integer from `min` to `max`, inclusive.
  public int integer(String key, int defaultValue, int min, int max) {
    double number = number(key, defaultValue, min, max);
    if (number != Math.rint(number)) {
      throw invalid(key, "an integer");
    }
    return (int) number;
  }

  /// A nested section. A bare name is short for `{use: name}`.
  public Options section(String key) {
    Map<String, Object> entries = new LinkedHashMap<>();
    switch (value(key).orElse(Map.of())) {
      case Map<?, ?> map -> map.forEach((name, value) -> entries.put(String.valueOf(name), value));
      case String name -> entries.put(OptionSpec.USE_KEY, name);
      default -> throw invalid(key, "a name or a section of keys");
    }
    return sections.computeIfAbsent(key, _ -> new Options(qualifyKey(key), entries));
  }

  /// Creates the error for a value of `key` that does not match the description `expected`.
  public BadInputException invalid(String key, String expected) {
    return new InvalidOptionException(
        "%s must be %s, not '%s'".formatted(qualifyKey(key), expected, values.get(key)));
  }

  /// Creates the error for a value of `spec` that does not match the description `expected`.
  public BadInputException invalid(OptionSpec<?> spec, String expected) {
    return invalid(spec.getKey(), expected);
  }

  /// Rejects any key that was never read, in this section or in a nested one that was opened.
  public void rejectUnknown() {
    rejectUnknown(this);
  }

  private void rejectUnknown(Options root) {
    rejectDecimalCommas(values);
    for (String key : keys()) {
      if (!requestedKeys.contains(key)) {
        throw declaredKeys.contains(key)
            ? new InvalidOptionException(qualifyKey(key) + " has no effect with the other settings")
            : createUnknownKeyException(key, root);
      }
    }
    sections.values().forEach(section -> section.rejectUnknown(root));
  }

  /// Another tool's key may correspond to a key of this section, or to any key under `root`.
  private BadInputException createUnknownKeyException(String key, Options root) {
    Optional<String> suggestion =
        findEquivalentKey(key)
            .or(() -> root.findEquivalentKey(key))
            .or(() -> NameSuggestions.findClosestName(key, requestedKeys).map(this::qualifyKey));
    return new InvalidOptionException(
        "unknown key '%s'; %s"
            .formatted(
                qualifyKey(key), NameSuggestions.formatChoices(listRequestedKeys(), suggestion)));
  }

  private Optional<String> findEquivalentKey(String key) {
    return NameSuggestions.listEquivalents(key).stream()
        .filter(equivalent -> requestedKeys.contains(equivalent.split("\\.", 2)[0]))
        .findFirst()
        .map(this::qualifyKey);
  }

  private BadInputException createMissingKeyException(String key) {
    return new InvalidOptionException(qualifyKey(key) + " is missing");
  }

  /// Rejects `{rate: 0,002}`, which YAML parses as `rate: 0` and a key `002` without a value.
  public static void rejectDecimalCommas(Map<?, ?> section) {
    Object previousKey = null;
    for (Map.Entry<?, ?> entry : section.entrySet()) {
      if (previousKey != null
          && entry.getValue() == null
          && String.valueOf(entry.getKey()).matches("\\d+")) {
        throw new InvalidOptionException(
            "%s is written with a decimal comma; use a point".formatted(previousKey));
      }
      previousKey = entry.getKey();
    }
  }

  private String qualifyKey(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private String asString(String key, Object value) {
    if (value instanceof Map || value instanceof List) {
      throw invalid(key, "a string");
    }
    return String.valueOf(value);
  }

  private double asNumber(String key, Object value) {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return number.doubleValue();
    }
    if (value instanceof String string && string.matches("-?\\d{1,15}(\\.\\d+)?")) {
      return Double.parseDouble(string);
    }
    throw invalid(key, "a number");
  }

  private static List<?> asList(Object value) {
    return value instanceof List<?> list ? list : List.of(value);
  }

  private static Stream<Object> flattenLists(Object value) {
    return value instanceof List<?> list
        ? list.stream().flatMap(Options::flattenLists)
        : Stream.ofNullable(value);
  }
}
