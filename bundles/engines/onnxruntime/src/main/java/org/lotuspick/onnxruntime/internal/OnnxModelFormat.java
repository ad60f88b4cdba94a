package org.lotuspick.onnxruntime.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.part.Part;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFormat;
import org.lotuspick.onnx.ClassNameCodec;
import org.lotuspick.onnx.ValidatedOnnxFile;
import org.lotuspick.support.io.FormatVersion;
import org.osgi.service.component.annotations.Component;

/// Reads an ONNX file's layout, classes and input size from its metadata. Shapes alone are
/// ambiguous: a pose model's 1 x 56 x 8400 would pass for a detector with 52 classes.
@Component
@Part(name = "onnx", summary = "ONNX exports of Ultralytics and LotusPick, for inference")
public final class OnnxModelFormat implements ModelFormat {
  private static final int LAYOUT_VERSION = 1;
  private static final int MAX_INPUT_SIZE = 8192;
  private static final int MAX_BATCH_SIZE = 256;
  private static final Pattern NUMBER_PATTERN = Pattern.compile("\\d+(\\.\\d+)?");

  @Override
  public ExternalModel readModel(Path file) {
    ValidatedOnnxFile onnxFile = ValidatedOnnxFile.read(file);
    Map<String, String> metadata = onnxFile.metadata();
    List<List<Integer>> outputShapes =
        onnxFile.outputs().stream().map(ValidatedOnnxFile.TensorSpec::shape).toList();
    Function<String, BadInputException> errorFactory =
        reason -> OutputLayout.createError(file, outputShapes, reason);
    OutputLayout layout = selectLayout(file, metadata, errorFactory);
    List<String> classNames = ClassNameCodec.parseNames(metadata.getOrDefault("names", ""));
    if (classNames.isEmpty()) {
      throw errorFactory.apply("its metadata has no valid 'names'");
    }
    boolean hasMasks =
        layout == OutputLayout.LOTUS
            ? outputShapes.size() > 2
            : "segment".equals(metadata.get("task"));
    layout.validateShapes(file, outputShapes, classNames.size(), hasMasks);
    if (!onnxFile.outputs().stream().allMatch(ValidatedOnnxFile.TensorSpec::isFloat)) {
      throw errorFactory.apply("its outputs must be fp32 or fp16");
    }
    InputSize fixedSize = readFixedSize(onnxFile.inputs(), errorFactory);
    int size =
        fixedSize != null
            ? Math.max(fixedSize.width(), fixedSize.height())
            : readMaxInteger(metadata, layout == OutputLayout.LOTUS ? "size" : "imgsz");
    int stride = fixedSize != null ? 1 : readMaxInteger(metadata, "stride");
    if (Math.min(size, stride) < 1 || Math.max(size, stride) > MAX_INPUT_SIZE) {
      throw errorFactory.apply(
          "its input size and stride must be from 1 to %d, not %d and %d"
              .formatted(MAX_INPUT_SIZE, size, stride));
    }
    Map<String, Object> recipe =
        Map.of(
            "tile",
            readMaxInteger(metadata, "tile"),
            "head",
            Map.of("expected-iou", Boolean.parseBoolean(metadata.get("expected-iou"))));
    return new ExternalModel(
        file,
        new Model.ModelMetadata(
            String.valueOf(file.getFileName()), recipe, classNames, size, stride),
        OnnxRuntimeEngine.NAME,
        onnxFile.content(),
        layout.name(),
        fixedSize,
        hasMasks,
        layout == OutputLayout.END_TO_END || Boolean.parseBoolean(metadata.get("nms-free")),
        readMaxInteger(metadata, "least-side") > 0);
  }

  private static OutputLayout selectLayout(
      Path file, Map<String, String> metadata, Function<String, BadInputException> errorFactory) {
    String task = metadata.get("task");
    if (task == null && metadata.containsKey("layout")) {
      FormatVersion.requireSupportedVersion(
          file + ": ONNX layout", readMaxInteger(metadata, "layout"), LAYOUT_VERSION);
      return OutputLayout.LOTUS;
    }
    if (!"detect".equals(task) && !"segment".equals(task)) {
      throw errorFactory.apply(
          task == null ? "its metadata has no 'task'" : "its task is '%s'".formatted(task));
    }
    boolean isEndToEnd =
        Boolean.parseBoolean(metadata.get("end2end"))
            || metadata.getOrDefault("args", "").contains("'nms': True");
    return isEndToEnd ? OutputLayout.END_TO_END : OutputLayout.ULTRALYTICS;
  }

  /// Null if the height and width are dynamic.
  private static @Nullable InputSize readFixedSize(
      List<ValidatedOnnxFile.TensorSpec> inputs, Function<String, BadInputException> errorFactory) {
    List<Integer> shape =
        inputs.size() == 1 && inputs.getFirst().isFloat() ? inputs.getFirst().shape() : List.of();
    if (shape.size() == 4 && shape.getFirst() <= MAX_BATCH_SIZE && shape.get(1) == 3) {
      if (shape.get(2) > 0 && shape.get(3) > 0) {
        return new InputSize(shape.get(3), shape.get(2));
      }
      if (shape.get(2) == ShapeInference.DYNAMIC && shape.get(3) == ShapeInference.DYNAMIC) {
        return null;
      }
    }
    throw errorFactory.apply(
        "its input must be one fp32 or fp16 tensor of batch x 3 x height x width, not "
            + inputs.stream()
                .map(input -> OutputLayout.formatShape(input.shape()))
                .collect(Collectors.joining(" and ")));
  }

  /// The largest number in a value such as `32` or `[480, 640]`, rounded up; 0 if there is none.
  private static int readMaxInteger(Map<String, String> metadata, String key) {
    return NUMBER_PATTERN
        .matcher(metadata.getOrDefault(key, ""))
        .results()
        .mapToInt(match -> (int) Math.ceil(Double.parseDouble(match.group())))
        .max()
        .orElse(0);
  }
}
