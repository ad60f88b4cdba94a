package org.lotuspick.pytorchimport.internal;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;

/// Walks the modules of a checkpoint, validates each, and collects their tensors under our names.
final class ModuleTreeReader {
  private static final int MAX_MODULE_COUNT = 10_000;
  private static final Set<String> CONTAINER_TYPES = Set.of("Sequential", "ModuleList");

  /// Any other layer or activation would compute wrong results with the same weights.
  private static final Pattern SUPPORTED_TYPES =
      Pattern.compile(
          "(Detection|Segmentation)?Model|Sequential|ModuleList|Conv|DWConv|Conv2d|ConvTranspose2d"
              + "|BatchNorm2d|SiLU|Identity|MaxPool2d|Upsample|Concat|Bottleneck|C3|C3k|C2f|C3k2|SPPF"
              + "|C2PSA|PSABlock|Attention|Detect|Segment|Segment26|Proto|Proto26|DFL");

  private final TorchFile file;
  private final Map<String, HostTensor> weights = new TreeMap<>();
  private final Map<String, Object> recipeOverrides = new LinkedHashMap<>();
  private final YoloLayout layout;
  private int moduleCount;

  ModuleTreeReader(TorchFile file, PickleObjectStub model) throws IOException {
    this.file = file;
    requireSupportedTypes("the model", "", model);
    Map<String, PickleObjectStub> layers = listSubmodules(model);
    layout =
        YoloLayout.detectLayout(
            layers.values().stream().map(PickleObjectStub::getSimpleName).toList());
    for (var entry : layers.entrySet()) {
      String name = entry.getKey();
      int layerIndex =
          name.matches("model\\.\\d{1,4}") ? Integer.parseInt(name.substring(6)) : MAX_MODULE_COUNT;
      YoloLayout.Layer layer =
          layout
              .findLayer(layerIndex)
              .orElseThrow(() -> createExtraModuleError(name, entry.getValue()));
      ModuleValidator.validateLayer(layerIndex, entry.getValue(), layer);
      boolean isConvBlock = entry.getValue().getSimpleName().equals("Conv");
      readModule(name, layer.name() + (isConvBlock ? ".conv" : ""), entry.getValue());
    }
  }

  YoloLayout getLayout() {
    return layout;
  }

  Map<String, HostTensor> getWeights() {
    return weights;
  }

  /// The values of recipe keys in which stock checkpoints of one model differ.
  Map<String, Object> getRecipeOverrides() {
    return recipeOverrides;
  }

  private void requireSupportedTypes(String name, String childPrefix, PickleObjectStub module) {
    if (++moduleCount > MAX_MODULE_COUNT) {
      throw new BadInputException("it has more than %d modules".formatted(MAX_MODULE_COUNT));
    }
    if (!SUPPORTED_TYPES.matcher(module.getSimpleName()).matches()) {
      throw YoloCheckpoint.createNotStockError("%s is a %s".formatted(name, module.qualifiedName));
    }
    listChildren(module)
        .forEach((childName, child) ->
            requireSupportedTypes(childPrefix + childName, childPrefix + childName + ".", child));
  }

  private void readModule(String name, String path, PickleObjectStub module) throws IOException {
    ModuleValidator.validateModule(name, path, module, layout);
    if (module.state.get("stride") instanceof PickleObjectStub strides) {
      String actual = Arrays.toString(file.readTensor(strides).values());
      ModuleValidator.requireEqual(name, "stride", actual, "[8.0, 16.0, 32.0]");
    }
    if (path.endsWith("pool.enter") && name.endsWith(".act")) {
      recipeOverrides.put("backbone.pool-activation", module.getSimpleName().equals("SiLU"));
    } else if (module.getSimpleName().equals("SPPF")) {
      recipeOverrides.put("backbone.pool-residual", Boolean.TRUE.equals(module.state.get("add")));
    }
    readTensors(module).forEach((tensorName, value) -> weights.put(path + "." + tensorName, value));
    // Setting `end2end` to false makes Ultralytics predict with the one-to-many branches and NMS.
    boolean isNmsFree =
        listChildren(module).containsKey("one2one_cv2")
            && !Boolean.FALSE.equals(module.state.get("_end2end"));
    if (path.equals("head") && layout == YoloLayout.YOLO11) {
      recipeOverrides.put("head.nms-free", isNmsFree);
    }
    for (var entry : listSubmodules(module).entrySet()) {
      String submoduleName = entry.getKey();
      String fullName = name + "." + submoduleName;
      if (submoduleName.equals("dfl")) {
        requireIdentityBins(fullName, entry.getValue());
      } else if (!submoduleName.startsWith("semseg.")
          && (isNmsFree || !submoduleName.startsWith("one2one_"))) {
        String segment =
            ModuleNames.mapSubmodule(module.getSimpleName(), submoduleName)
                .orElseThrow(() -> createExtraModuleError(fullName, entry.getValue()));
        String parentPath =
            isNmsFree && submoduleName.startsWith("cv") ? path + ".auxiliary" : path;
        readModule(
            fullName,
            segment.isEmpty() ? parentPath : parentPath + "." + segment,
            entry.getValue());
      }
    }
  }

  /// The head computes an edge's expected bin index, so the DFL weights must be those indices.
  private void requireIdentityBins(String name, PickleObjectStub dflModule) throws IOException {
    for (PickleObjectStub conv : listChildren(dflModule).values()) {
      for (HostTensor weight : readTensors(conv).values()) {
        float[] values = weight.values();
        if (IntStream.range(0, values.length).anyMatch(i -> Math.abs(values[i] - i) > 1e-3)) {
          throw YoloCheckpoint.createNotStockError(
              "the weights of %s are not its bin indices".formatted(name));
        }
      }
    }
  }

  private Map<String, HostTensor> readTensors(PickleObjectStub module) throws IOException {
    Map<Object, @Nullable Object> tensors = new HashMap<>(module.getDictAttribute("_parameters"));
    tensors.putAll(module.getDictAttribute("_buffers"));
    tensors.remove("anchor_grid");
    return StateDict.read(file, tensors);
  }

  private static BadInputException createExtraModuleError(String name, PickleObjectStub module) {
    return YoloCheckpoint.createNotStockError(
        "%s is an extra %s".formatted(name, module.getSimpleName()));
  }

  /// The children, with each container replaced by its contents under dotted names.
  private static Map<String, PickleObjectStub> listSubmodules(PickleObjectStub module) {
    Map<String, PickleObjectStub> submodules = new LinkedHashMap<>();
    listChildren(module)
        .forEach((name, child) -> {
          if (CONTAINER_TYPES.contains(child.getSimpleName())) {
            listSubmodules(child)
                .forEach((innerName, inner) -> submodules.put(name + "." + innerName, inner));
          } else {
            submodules.put(name, child);
          }
        });
    return submodules;
  }

  /// Numbered children are in numeric order, so that an error names the first difference.
  private static Map<String, PickleObjectStub> listChildren(PickleObjectStub module) {
    Map<String, PickleObjectStub> children =
        new TreeMap<>(
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
    module
        .getDictAttribute("_modules")
        .forEach((name, child) -> {
          // A module that was removed is None.
          if (child != null) {
            children.put((String) name, (PickleObjectStub) child);
          }
        });
    return children;
  }
}
