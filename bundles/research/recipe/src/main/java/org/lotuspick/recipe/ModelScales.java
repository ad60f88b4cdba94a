package org.lotuspick.recipe;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.network.Scale;
import org.lotuspick.api.part.Options;

/// The named width and depth multipliers of a network.
public final class ModelScales {
  public static final List<String> NAMES = List.of("n", "s", "m", "l", "x");

  /// Each family's scales, in the order of [#NAMES].
  private static final Map<String, List<Scale>> SCALES_BY_FAMILY =
      Map.of(
          "yolov5",
          List.of(
              new Scale(0.25, 0.33),
              new Scale(0.5, 0.33),
              new Scale(0.75, 0.67),
              new Scale(1, 1),
              new Scale(1.25, 1.33)),
          "yolov8",
          List.of(
              new Scale(0.25, 0.33),
              new Scale(0.5, 0.33),
              new Scale(0.75, 0.67, 768),
              new Scale(1, 1, 512),
              new Scale(1.25, 1, 512)),
          "yolo11",
          List.of(
              new Scale(0.25, 0.5),
              new Scale(0.5, 0.5),
              new Scale(1, 0.5, 512),
              new Scale(1, 1, 512),
              new Scale(1.5, 1, 512)));

  private ModelScales() {}

  /// A recipe's `scale`: a name, or `[width, depth]`.
  public static Scale of(Options recipe) {
    Object value = recipe.get(RecipeSchema.SCALE);
    String family = recipe.get(RecipeSchema.SCALE_FAMILY);
    if (!(value instanceof List<?> list)) {
      return requireNonNull(SCALES_BY_FAMILY.get(family)).get(NAMES.indexOf(value.toString()));
    }
    List<Double> factors = list.stream().map(Double.class::cast).toList();
    if (factors.size() != 2 || factors.stream().anyMatch(factor -> factor <= 0 || factor > 4)) {
      throw recipe.invalid(RecipeSchema.SCALE, RecipeSchema.SCALE.getRange());
    }
    return new Scale(factors.get(0), factors.get(1));
  }
}
