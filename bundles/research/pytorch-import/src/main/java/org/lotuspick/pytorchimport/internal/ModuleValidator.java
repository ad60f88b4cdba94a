package org.lotuspick.pytorchimport.internal;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;

/// Validates the attributes of a checkpoint's modules that affect its output but no weight's shape.
final class ModuleValidator {
  /// Our paths of the convolutions without an activation.
  private static final String LINEAR_PATH_PATTERN =
      ".*\\.(qkv|position|output|(layer\\d+|psa)\\.reduce)";

  private ModuleValidator() {}

  /// Validates the type and the inputs of the top-level layer at `layerIndex`.
  static void validateLayer(
      int layerIndex, PickleObjectStub module, YoloLayout.Layer expectedLayer) {
    String name = "model." + layerIndex;
    // A layer without weights has no tensor names that would reveal a different type.
    if (!expectedLayer.hasWeights()) {
      requireEqual(name, "type", module.getSimpleName(), expectedLayer.name());
    }
    if (module.state.containsKey("f")) {
      Object inputs =
          resolveInputs(module.state.get("f"), layerIndex, expectedLayer.name().equals("head"));
      requireEqual(
          name, module.getSimpleName() + ".f", formatValue(inputs), expectedLayer.inputs());
    }
  }

  /// @param name the module's name in the checkpoint
  /// @param path our path of the module
  /// @throws BadInputException naming the first attribute that differs
  static void validateModule(String name, String path, PickleObjectStub module, YoloLayout layout) {
    String type = module.getSimpleName();
    // Whether SPPF has an activation depends on the Ultralytics version, and becomes an option.
    if (name.endsWith(".act") && !(path.endsWith("pool.enter") && type.equals("Identity"))) {
      requireEqual(name, "type", type, path.matches(LINEAR_PATH_PATTERN) ? "Identity" : "SiLU");
    }
    new TreeMap<>(getExpectedAttributes(path, module, layout))
        .forEach((attribute, value) -> {
          if (module.state.containsKey(attribute)) {
            requireEqual(
                name, type + "." + attribute, formatValue(module.state.get(attribute)), value);
          }
        });
  }

  static void requireEqual(String moduleName, String attribute, String actual, String expected) {
    if (!actual.equals(expected)) {
      throw YoloCheckpoint.createNotStockError(
          "the %s of %s is %s, and only %s can be imported"
              .formatted(attribute, moduleName, actual, expected));
    }
  }

  private static Map<String, String> getExpectedAttributes(
      String path, PickleObjectStub module, YoloLayout layout) {
    return switch (module.getSimpleName()) {
      case "Conv2d" ->
          Map.of(
              "stride",
              path.matches(".*\\.(stem|down)(\\.conv)?") ? "2" : "1",
              "padding",
              Map.of("3", "1", "6", "2")
                  .getOrDefault(formatValue(module.state.get("kernel_size")), "0"),
              "padding_mode",
              "zeros",
              "dilation",
              "1");
      case "ConvTranspose2d" ->
          Map.of("stride", "2", "padding", "0", "output_padding", "0", "dilation", "1");
      case "BatchNorm2d" -> Map.of("eps", "0.001", "track_running_stats", "true");
      case "SPPF" -> Map.of("n", "3");
      case "MaxPool2d" ->
          Map.of("kernel_size", "5", "stride", "1", "padding", "2", "dilation", "1");
      case "Upsample" -> Map.of("mode", "nearest", "scale_factor", "2", "size", "null");
      case "Bottleneck" ->
          Map.of("add", String.valueOf(path.startsWith("backbone") || layout == YoloLayout.YOLO11));
      case "PSABlock" -> Map.of("add", "true");
      case "Attention" -> Map.of("head_dim", "64", "key_dim", "32");
      case "Concat" -> Map.of("d", "1");
      default -> Map.of();
    };
  }

  /// A model's YAML file may specify an input by absolute index or by relative offset.
  private static @Nullable Object resolveInputs(
      @Nullable Object inputs, int layerIndex, boolean isHead) {
    return switch (inputs) {
      case List<?> list ->
          list.stream().map(input -> resolveInputs(input, layerIndex, isHead)).toList();
      case Integer input -> {
        int index = input < 0 ? layerIndex + input : input;
        yield index == layerIndex - 1 && !isHead ? -1 : index;
      }
      case null, default -> inputs;
    };
  }

  /// A canonical string for values that PyTorch treats as equal, such as `2`, `2.0` and `(2, 2)`.
  private static String formatValue(@Nullable Object value) {
    return switch (value) {
      case Object[] tuple -> formatValue(Arrays.asList(tuple));
      case List<?> list -> {
        List<String> items = list.stream().map(ModuleValidator::formatValue).toList();
        yield Set.copyOf(items).size() == 1 ? items.getFirst() : items.toString();
      }
      case Double number when Double.isFinite(number) ->
          BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
      case null, default -> String.valueOf(value);
    };
  }
}
