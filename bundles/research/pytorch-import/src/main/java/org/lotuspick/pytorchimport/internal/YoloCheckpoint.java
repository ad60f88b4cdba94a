package org.lotuspick.pytorchimport.internal;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.network.Scale;
import org.lotuspick.recipe.ModelScales;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;

/// The contents of a YOLOv5 (6.0 to 7.0), YOLOv5u, YOLOv8, YOLO11 or YOLO26 checkpoint.
record YoloCheckpoint(ModuleTreeReader modules, List<String> classNames, int inputSize) {
  private static final String ANCHORS_KEY = "head.anchors";
  private static final int DEFAULT_INPUT_SIZE = 640;

  static YoloCheckpoint read(TorchFile file, @Nullable Object root) throws IOException {
    Map<?, ?> checkpoint = root instanceof Map<?, ?> map ? map : Map.of();
    // The checkpoint of an unfinished run also contains the EMA model, which is more accurate.
    String modelKey = checkpoint.get("ema") instanceof PickleObjectStub ? "ema" : "model";
    if (!(checkpoint.get(modelKey) instanceof PickleObjectStub model)) {
      throw new BadInputException("not a YOLO checkpoint: it contains no model");
    }
    Object trainingArguments = checkpoint.get(checkpoint.containsKey("opt") ? "opt" : "train_args");
    int inputSize =
        trainingArguments instanceof Map<?, ?> arguments
                && arguments.get("imgsz") instanceof Integer imageSize
            ? imageSize
            : DEFAULT_INPUT_SIZE;
    return new YoloCheckpoint(
        new ModuleTreeReader(file, model),
        readClassNames(model.state.get("names")),
        32 * Math.ceilDiv(inputSize, 32));
  }

  static BadInputException createNotStockError(String difference) {
    return new BadInputException(
        "not a stock YOLOv5, YOLOv8, YOLO11 or YOLO26 detector or segmenter: " + difference);
  }

  /// The tensors of the network that [#inferRecipe] describes.
  Map<String, HostTensor> getWeights() {
    Map<String, HostTensor> weights = new TreeMap<>(modules.getWeights());
    weights.remove(ANCHORS_KEY);
    return weights;
  }

  Recipe inferRecipe(RecipeLoader recipeLoader) {
    Map<String, HostTensor> weights = modules.getWeights();
    HostTensor anchors = weights.get(ANCHORS_KEY);
    HostTensor boxBias = weights.get("head.p3.box.last.bias");
    String nameFormat =
        switch (modules.getLayout()) {
              case YOLOV5 -> anchors == null ? "yolov5%su" : "yolov5%s";
              case YOLOV8 -> "yolov8%s";
              case YOLO11 ->
                  boxBias != null && boxBias.values().length == 4 ? "yolo26%s" : "yolo11%s";
            }
            + (weights.containsKey("head.prototypes.enter.weight") ? "-seg" : "");
    Recipe recipe = recipeLoader.loadRecipe(nameFormat.formatted("n")).withValue("size", inputSize);
    for (var override : modules.getRecipeOverrides().entrySet()) {
      recipe = recipe.withValue(override.getKey(), override.getValue());
    }
    if (anchors != null) {
      if (!anchors.shape().equals(List.of(3, 3, 2))) {
        throw createNotStockError(
            "its anchors have the shape %s, not [3, 3, 2]".formatted(anchors.shape()));
      }
      // The checkpoint stores anchors in units of their level's stride; the recipe uses pixels.
      recipe =
          recipe.withValue(
              ANCHORS_KEY,
              IntStream.range(0, 18)
                  .mapToObj(i -> (double) anchors.values()[i] * (8 << (i / 6)))
                  .toList());
    }
    Object scale = inferScale(recipe);
    return new Recipe(
        nameFormat.formatted(scale instanceof String scaleName ? scaleName : ""),
        recipe.withValue("scale", scale).values());
  }

  /// A scale's name, or else `[width, depth]`, from the stem's channels and P4's unit count.
  private Object inferScale(Recipe recipe) {
    HostTensor stemWeight = modules.getWeights().get("backbone.stem.conv.weight");
    if (stemWeight == null) {
      throw createNotStockError("it has no stem convolution");
    }
    int stemChannelCount = stemWeight.shape().getFirst();
    long unitCount =
        modules.getWeights().keySet().stream()
            .filter(name ->
                name.matches(
                    "backbone\\.p4\\.stage\\.((unit|chain)\\d+\\.first|chain\\d+\\.enter)\\.weight"))
            .count();
    int baseUnitCount =
        switch (modules.getLayout()) {
          case YOLOV5 -> 9;
          case YOLOV8 -> 6;
          case YOLO11 -> 2;
        };
    for (String scaleName : ModelScales.NAMES) {
      Scale scale = ModelScales.of(recipe.withValue("scale", scaleName).toOptions());
      if (scale.channels(64) == stemChannelCount
          && scale.scaleRepeats(baseUnitCount) == unitCount) {
        return scaleName;
      }
    }
    return List.of(stemChannelCount / 64.0, Math.rint(100.0 * unitCount / baseUnitCount) / 100);
  }

  private static List<String> readClassNames(@Nullable Object names) {
    List<?> nameList =
        switch (names) {
          case List<?> list -> list;
          case Map<?, ?> map -> IntStream.range(0, map.size()).mapToObj(map::get).toList();
          case null, default -> throw new BadInputException("it contains no class names");
        };
    return nameList.stream()
        .map(name -> name instanceof Integer number ? number.toString() : (String) name)
        .toList();
  }
}
