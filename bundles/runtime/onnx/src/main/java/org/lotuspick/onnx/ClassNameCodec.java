package org.lotuspick.onnx;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Converts class names to and from the `names` metadata of an ONNX file: a JSON list in
/// LotusPick's layout, and a Python dict literal such as `{0: 'pod', 1: 'stalk'}` in Ultralytics'.
public final class ClassNameCodec {
  private static final Pattern ENTRY_PATTERN =
      Pattern.compile(
          "\\G[\\[{,]\\s*(?:(\\d+)\\s*:\\s*)?('(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")\\s*");
  private static final Pattern ESCAPE_PATTERN =
      Pattern.compile(
          "\\\\(x\\p{XDigit}{2}|u\\p{XDigit}{4}|U00(?:0\\p{XDigit}|10)\\p{XDigit}{4}|.)");

  private ClassNameCodec() {}

  public static String formatJsonList(List<String> names) {
    return names.stream().map(ClassNameCodec::quoteName).collect(Collectors.joining(",", "[", "]"));
  }

  public static String formatPythonDict(List<String> names) {
    return IntStream.range(0, names.size())
        .mapToObj(i -> i + ": " + quoteName(names.get(i)))
        .collect(Collectors.joining(", ", "{", "}"));
  }

  /// Parses either form; empty if `text` is malformed or its keys are not 0, 1, 2... in any order.
  public static List<String> parseNames(String text) {
    Map<String, String> namesByKey = new HashMap<>();
    int endIndex = 0;
    for (Matcher entry = ENTRY_PATTERN.matcher(text); entry.find(); endIndex = entry.end()) {
      String literal = text.substring(entry.start(2) + 1, entry.end(2) - 1);
      namesByKey.put(
          Objects.requireNonNullElse(entry.group(1), String.valueOf(namesByKey.size())),
          ESCAPE_PATTERN
              .matcher(literal)
              .replaceAll(escape -> Matcher.quoteReplacement(decodeEscape(escape.group(1)))));
    }
    List<String> names =
        IntStream.range(0, namesByKey.size())
            .boxed()
            .flatMap(index -> Stream.ofNullable(namesByKey.get(index.toString())))
            .toList();
    return names.size() == namesByKey.size() && text.substring(endIndex).matches("[]}]\\s*")
        ? names
        : List.of();
  }

  /// Returns a string literal that is valid in both JSON and Python.
  private static String quoteName(String name) {
    return name.codePoints()
        .mapToObj(codePoint ->
            switch (codePoint) {
              case '"', '\\' -> "\\" + (char) codePoint;
              default ->
                  codePoint < ' ' ? "\\u%04x".formatted(codePoint) : Character.toString(codePoint);
            })
        .collect(Collectors.joining("", "\"", "\""));
  }

  /// @param escape without its backslash
  private static String decodeEscape(String escape) {
    return switch (escape) {
      case "b", "f", "n", "r", "t" -> ("\\" + escape).translateEscapes();
      default ->
          escape.matches("[xuU].+")
              ? Character.toString(Integer.parseInt(escape.substring(1), 16))
              : escape;
    };
  }
}
