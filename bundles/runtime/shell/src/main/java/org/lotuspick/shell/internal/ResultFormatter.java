package org.lotuspick.shell.internal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.std.ToStringSerializer;

/// Formats command results as JSON or human-readable text.
final class ResultFormatter {
  private static final JsonMapper JSON_MAPPER =
      JsonMapper.builder()
          .addModule(new SimpleModule().addSerializer(Path.class, ToStringSerializer.instance))
          .build();

  private ResultFormatter() {}

  static String formatJson(Object result) {
    return JSON_MAPPER.writeValueAsString(result);
  }

  static String formatText(Object result) {
    return switch (result) {
      case Printable printable -> printable.text();
      case List<?> list when list.stream().allMatch(Printable.class::isInstance) ->
          list.stream().map(ResultFormatter::formatText).collect(Collectors.joining("\n"));
      default -> formatBlock(JSON_MAPPER.valueToTree(result));
    };
  }

  private static String formatBlock(JsonNode node) {
    if (isTable(node)) {
      List<String> keys =
          node.valueStream().flatMap(row -> row.propertyNames().stream()).distinct().toList();
      TextTable table = new TextTable(keys.toArray(String[]::new));
      node.forEach(
          row -> table.addRow(keys.stream().map(key -> formatCell(row.path(key))).toArray()));
      return table.toString();
    }
    if (node.isObject()) {
      return node.propertyStream()
          .map(entry -> entry.getKey() + ":" + formatPropertyValue(entry.getValue()))
          .collect(Collectors.joining("\n"));
    }
    return formatCell(node);
  }

  private static String formatPropertyValue(JsonNode node) {
    boolean isNested = isTable(node) || (node.isObject() && !node.isEmpty());
    return isNested ? "\n" + formatBlock(node).indent(2).stripTrailing() : " " + formatCell(node);
  }

  private static boolean isTable(JsonNode node) {
    return node.isArray() && !node.isEmpty() && node.valueStream().allMatch(JsonNode::isObject);
  }

  private static String formatCell(JsonNode node) {
    if (node.isNull() || node.isMissingNode() || (node.isContainer() && node.isEmpty())) {
      return "-";
    }
    if (node.isArray()) {
      return node.valueStream().map(ResultFormatter::formatCell).collect(Collectors.joining(", "));
    }
    if (node.isObject()) {
      return node.propertyStream()
          .map(entry -> entry.getKey() + " " + formatCell(entry.getValue()))
          .collect(Collectors.joining(", "));
    }
    if (node.isFloatingPointNumber() && Double.isFinite(node.doubleValue())) {
      int significantDigits =
          Math.max(4, Long.toString((long) Math.abs(node.doubleValue())).length());
      return BigDecimal.valueOf(node.doubleValue())
          .round(new MathContext(significantDigits))
          .stripTrailingZeros()
          .toPlainString();
    }
    return node.asString();
  }
}
