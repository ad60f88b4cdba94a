package org.lotuspick.onnxexport.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.onnx.ClassNameCodec;
import org.lotuspick.onnx.OnnxEncoder;
import org.lotuspick.onnxexport.OnnxExporter;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Evaluates constants on the training engine, and translates the other operators.
@Component
public final class DefaultOnnxExporter implements OnnxExporter {
  /// The version of the output semantics and of the metadata.
  private static final int LAYOUT_VERSION = 1;

  private static final Map<String, List<String>> DYNAMIC_AXIS_NAMES =
      Map.of(
          InferenceIoNames.IMAGE, List.of("batch", "", "height", "width"),
          InferenceIoNames.BOXES, List.of("batch", "candidates"),
          InferenceIoNames.SCORES, List.of("batch", "candidates"),
          InferenceIoNames.COEFFICIENTS, List.of("batch", "candidates"),
          InferenceIoNames.PROTOTYPES, List.of("batch", "", "rows", "columns"));

  private static final List<String> OUTPUT_NAMES =
      List.of(
          InferenceIoNames.BOXES,
          InferenceIoNames.SCORES,
          InferenceIoNames.COEFFICIENTS,
          InferenceIoNames.PROTOTYPES);

  private final Engine engine;

  @Activate
  public DefaultOnnxExporter(@Reference(target = Engine.TRAINING_ENGINE_FILTER) Engine engine) {
    this.engine = engine;
  }

  @Override
  public byte[] exportModel(
      Model model, @Nullable InputSize staticSize, Layout layout, boolean usesFp16) {
    if (usesFp16 && model.isQuantized()) {
      throw new BadInputException(
          "a quantized model cannot be exported in fp16; export the model from before quantize");
    }
    Model.ModelMetadata source = model.metadata();
    Graph graph =
        BatchedDecodePass.rewriteGraph(GraphOptimizer.foldBatchNorm(model.graph()))
            .selectOutputs(
                OUTPUT_NAMES.stream().filter(model.graph().outputs()::containsKey).toList());
    if (staticSize != null) {
      int width = staticSize.width();
      int height = staticSize.height();
      if (width % source.stride() != 0 || height % source.stride() != 0) {
        throw new BadInputException(
            "the width and height of this model's input must be multiples of %d, not %dx%d"
                .formatted(source.stride(), width, height));
      }
      graph = ConstantFolder.specializeForShape(graph, List.of(1, 3, height, width));
    }
    Map<String, Object> metadata = new LinkedHashMap<>();
    metadata.put("stride", source.stride());
    metadata.put("tile", source.readTileSize());
    metadata.put("least-side", InferenceIoNames.getMinBoxSize(model.graph()));
    metadata.put("expected-iou", source.usesExpectedIou());
    boolean isNmsFree = model.graph().outputs().containsKey(InferenceIoNames.NMS_FREE);
    Map<String, List<String>> axisNames = DYNAMIC_AXIS_NAMES;
    if (layout == Layout.LOTUS) {
      metadata.put("layout", LAYOUT_VERSION);
      metadata.put("names", ClassNameCodec.formatJsonList(source.classes()));
      metadata.put("size", source.size());
      metadata.put("nms-free", isNmsFree);
    } else {
      metadata.putAll(UltralyticsLayout.createMetadata(model, staticSize, isNmsFree));
      graph = UltralyticsLayout.rewriteGraph(graph, isNmsFree);
      axisNames = UltralyticsLayout.DYNAMIC_AXIS_NAMES;
    }
    return new OnnxEncoder(source.name(), metadata, axisNames, usesFp16)
        .encodeGraph(graph, ConstantFolder.evaluateConstants(graph, model.weights(), engine));
  }

  @Override
  public byte[] exportGraph(
      String name, Graph graph, Map<String, HostTensor> variables, Map<String, Object> metadata) {
    return new OnnxEncoder(name, metadata, Map.of(), false)
        .encodeGraph(graph, ConstantFolder.evaluateConstants(graph, variables, engine));
  }
}
