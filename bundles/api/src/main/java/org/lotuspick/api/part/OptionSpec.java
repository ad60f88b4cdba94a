package org.lotuspick.api.part;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The immutable declaration of one option. [Options#get] validates a value against it, and `help`,
/// tab completion and the configuration reference are derived from it.
///
/// ```java
/// static final OptionSpec<Double> SIGMA =
///     OptionSpec.number("sigma", 0.1, 20, "The blur's standard deviation.")
///         .withUnit("pixels")
///         .withDefault(1.5);
/// ```
public final class OptionSpec<T> {
  /// The key that selects a section's part. A bare name is short for `{use: name}`.
  public static final String USE_KEY = "use";

  /// The YAML type of a value.
  public enum Type {
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    NUMBERS,
    STRINGS,
    STRING_OR_NUMBERS,
    /// A map of the child options and, with a role, the options of the selected part.
    SECTION,
    /// A map from the names of parts to their options.
    PARTS
  }

  private final String key;
  private final Type type;
  private final String description;
  private Function<Options, T> parser;
  private @Nullable T defaultValue;
  private String defaultText = "";
  private String range = "";
  private String unit = "";
  private String role = "";
  private String sectionPath = "";
  private List<String> choices = List.of();
  private List<OptionSpec<?>> children = List.of();

  private OptionSpec(
      String key, Type type, String description, BiFunction<Options, String, T> keyParser) {
    this.key = key;
    this.type = type;
    this.description = description;
    parser = options -> keyParser.apply(options, key);
  }

  /// `true` or `false`.
  public static OptionSpec<Boolean> flag(String key, String description) {
    return new OptionSpec<>(
            key, Type.BOOLEAN, description, (options, _) -> options.flag(key, false))
        .copyWith(spec -> spec.choices = List.of("true", "false"));
  }

  /// A positive integer.
  public static OptionSpec<Integer> integer(String key, String description) {
    return integer(key, 1, Integer.MAX_VALUE, description);
  }

  /// An integer from `min` to `max`, inclusive.
  public static OptionSpec<Integer> integer(String key, int min, int max, String description) {
    String range = max < Integer.MAX_VALUE ? min + " to " + max : "at least " + min;
    return new OptionSpec<>(
            key, Type.INTEGER, description, (options, _) -> options.integer(key, min, min, max))
        .copyWith(
            spec -> spec.range = min == Integer.MIN_VALUE && max == Integer.MAX_VALUE ? "" : range);
  }

  /// A number from `min` to `max`, inclusive.
  public static OptionSpec<Double> number(String key, double min, double max, String description) {
    return new OptionSpec<>(
            key, Type.NUMBER, description, (options, _) -> options.number(key, min, min, max))
        .copyWith(spec -> spec.range = formatValue(min) + " to " + formatValue(max));
  }

  /// A finite number, typically with a constraint.
  public static OptionSpec<Double> number(String key, String description) {
    return new OptionSpec<>(key, Type.NUMBER, description, (options, _) -> options.number(key, 0));
  }

  /// A list of numbers; nested lists are flattened in order.
  public static OptionSpec<List<Double>> numbers(String key, String description) {
    return new OptionSpec<>(
        key, Type.NUMBERS, description, (options, _) -> options.numbers(key, List.of()));
  }

  /// A string; a number or boolean is converted to a string.
  public static OptionSpec<String> text(String key, String description) {
    return new OptionSpec<>(key, Type.STRING, description, Options::text);
  }

  /// A list of strings; a single string is treated as a one-element list.
  public static OptionSpec<List<String>> texts(String key, String description) {
    return new OptionSpec<>(
        key, Type.STRINGS, description, (options, _) -> options.texts(key, List.of()));
  }

  /// One of `choices`.
  public static OptionSpec<String> choice(String key, List<String> choices, String description) {
    return text(key, description)
        .withConstraint("one of " + String.join(", ", choices), choices::contains)
        .copyWith(spec -> spec.choices = List.copyOf(choices));
  }

  /// One of `choices` as a `String`, or a `List<Double>` that `listDescription` describes.
  public static OptionSpec<Object> choiceOrNumbers(
      String key, List<String> choices, String listDescription, String description) {
    return new OptionSpec<Object>(
            key,
            Type.STRING_OR_NUMBERS,
            description,
            (options, _) ->
                options.value(key).orElseThrow() instanceof List
                    ? options.numbers(key, List.of())
                    : options.text(key))
        .withConstraint(
            String.join(", ", choices) + " or " + listDescription,
            value -> !(value instanceof String name) || choices.contains(name))
        .copyWith(spec -> spec.choices = List.copyOf(choices));
  }

  /// A nested section with the options `children`. It is empty if it has no value.
  public static OptionSpec<Options> section(
      String key, String description, OptionSpec<?>... children) {
    return new OptionSpec<>(key, Type.SECTION, description, Options::section)
        .copyWith(spec -> spec.children = List.of(children));
  }

  /// A section that selects a part of `role` with [#USE_KEY], and holds its options.
  ///
  /// @param children the options that apply to every part of the role
  public static OptionSpec<Options> part(
      String key, Class<?> role, String description, OptionSpec<?>... children) {
    OptionSpec<?> partName = text(USE_KEY, "The part's name.").withRole(role);
    return section(key, description)
        .withRole(role)
        .copyWith(spec ->
            spec.children = Stream.concat(Stream.of(partName), Stream.of(children)).toList());
  }

  /// A section whose keys are the names of parts of `role`, each with its options.
  public static OptionSpec<Options> parts(String key, Class<?> role, String description) {
    return new OptionSpec<>(key, Type.PARTS, description, Options::section).withRole(role);
  }

  /// Returns a copy with the default `value`.
  public OptionSpec<T> withDefault(T value) {
    return withDefaultText(formatValue(value)).copyWith(spec -> spec.defaultValue = value);
  }

  /// Returns a copy whose default is shown as `text`, for one that is computed after
  /// [Options#find].
  public OptionSpec<T> withDefaultText(String text) {
    return copyWith(spec -> spec.defaultText = text);
  }

  /// Returns a copy whose value is in `unitName`, such as `pixels`.
  public OptionSpec<T> withUnit(String unitName) {
    return copyWith(spec -> spec.unit = unitName);
  }

  /// Returns a copy that rejects a value unless `isValid` accepts it.
  ///
  /// @param expected completes the sentence "KEY must be ..."
  public OptionSpec<T> withConstraint(String expected, Predicate<T> isValid) {
    return copyWith(spec -> {
      spec.range = expected;
      spec.parser =
          options -> {
            T value = parser.apply(options);
            if (!isValid.test(value)) {
              throw options.invalid(key, expected);
            }
            return value;
          };
    });
  }

  /// Returns a copy of a string that names a part of `roleType`, or of a section that configures
  /// one.
  public OptionSpec<T> withRole(Class<?> roleType) {
    return copyWith(spec -> spec.role = PluginRegistry.getRoleName(roleType));
  }

  /// Returns a copy that is in the section `path`, rather than in its part's own section.
  public OptionSpec<T> withSectionPath(String path) {
    return copyWith(spec -> spec.sectionPath = path);
  }

  public String getKey() {
    return key;
  }

  public Type getType() {
    return type;
  }

  public String getDescription() {
    return description;
  }

  public Optional<T> getDefault() {
    return Optional.ofNullable(defaultValue);
  }

  /// The default in YAML or in words; empty if there is none.
  public String getDefaultText() {
    return defaultText;
  }

  /// The valid values in words; empty if every value of the type is valid.
  public String getRange() {
    return range;
  }

  /// Empty for a dimensionless value.
  public String getUnit() {
    return unit;
  }

  /// The name of the role; empty if the option refers to no part.
  public String getRole() {
    return role;
  }

  /// Empty if the option is in its part's own section.
  public String getSectionPath() {
    return sectionPath;
  }

  public List<String> getChoices() {
    return choices;
  }

  public List<OptionSpec<?>> getChildren() {
    return children;
  }

  /// Whether the value is a map of further options.
  public boolean isSection() {
    return type == Type.SECTION || type == Type.PARTS;
  }

  T parseValue(Options options) {
    return parser.apply(options);
  }

  static String formatValue(Object value) {
    return switch (value) {
      case Double number -> BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
      case List<?> list ->
          list.stream().map(OptionSpec::formatValue).collect(Collectors.joining(", ", "[", "]"));
      default -> value.toString();
    };
  }

  private OptionSpec<T> copyWith(Consumer<OptionSpec<T>> mutator) {
    OptionSpec<T> copy =
        new OptionSpec<>(key, type, description, (options, _) -> parseValue(options));
    copy.defaultValue = defaultValue;
    copy.defaultText = defaultText;
    copy.range = range;
    copy.unit = unit;
    copy.role = role;
    copy.sectionPath = sectionPath;
    copy.choices = choices;
    copy.children = children;
    mutator.accept(copy);
    return copy;
  }
}
