package org.lotuspick.onnxexport.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.onnx.ClassNameCodec;

/// The input, outputs and metadata that Ultralytics' runtime, and the tools built on it, expect.
final class UltralyticsLayout {
  private static final String IMAGES = "images";
  private static final String DETECTIONS = "output0";
  private static final String PROTOTYPES = "output1";
  private static final int MAX_DETECTIONS = 300;

  static final Map<String, List<String>> DYNAMIC_AXIS_NAMES =
      Map.of(
          IMAGES, List.of("batch", "", "height", "width"),
          DETECTIONS, List.of("batch", "", "anchors"),
          PROTOTYPES, List.of("batch", "", "mask_height", "mask_width"));

  private UltralyticsLayout() {}

  /// Ultralytics evaluates the structured values as Python literals.
  static Map<String, Object> createMetadata(
      Model model, @Nullable InputSize staticSize, boolean isNmsFree) {
    int modelSize = model.metadata().size();
    InputSize size = Objects.requireNonNullElse(staticSize, new InputSize(modelSize, modelSize));
    Map<String, Object> metadata = new LinkedHashMap<>();
    metadata.put("task", model.hasMasks() ? "segment" : "detect");
    metadata.put("names", ClassNameCodec.formatPythonDict(model.metadata().classes()));
    metadata.put("imgsz", List.of(size.height(), size.width()));
    metadata.put("batch", 1);
    metadata.put("channels", 3);
    metadata.put("end2end", isNmsFree ? "True" : "False");
    metadata.put(
        "args",
        "{'batch': 1, 'dynamic': %s, 'nms': False}"
            .formatted(staticSize == null ? "True" : "False"));
    return metadata;
  }

  /// Merges the batched boxes, scores and coefficients of `graph` into one output: batch x (4 +
  /// classes + prototypes) x candidates, or batch x detections x (6 + prototypes) if `isNmsFree`.
  static Graph rewriteGraph(Graph graph, boolean isNmsFree) {
    GraphBuilder builder = new GraphBuilder();
    List<Tensor> tensors = new ArrayList<>();
    for (Graph.Node node : graph.nodes()) {
      Op op = node.op() instanceof Op.Input input ? new Op.Input(IMAGES, input.shape()) : node.op();
      tensors.add(builder.apply(op, node.inputs().stream().map(tensors::get).toList()));
    }
    Tensor boxes = tensors.get(graph.getOutputIndex(InferenceIoNames.BOXES));
    Tensor scores = tensors.get(graph.getOutputIndex(InferenceIoNames.SCORES));
    List<Tensor> coefficients =
        Stream.ofNullable(graph.outputs().get(InferenceIoNames.COEFFICIENTS))
            .map(tensors::get)
            .toList();
    builder.addOutput(
        DETECTIONS,
        isNmsFree
            ? selectTopDetections(boxes, scores, coefficients)
            : Tensor.concat(
                    2, Stream.concat(Stream.of(boxes, scores), coefficients.stream()).toList())
                .transposed());
    if (!coefficients.isEmpty()) {
      builder.addOutput(PROTOTYPES, tensors.get(graph.getOutputIndex(InferenceIoNames.PROTOTYPES)));
    }
    return builder.build();
  }

  /// The highest-scoring pairs of candidate and class, as x1, y1, x2, y2, score, class index and
  /// coefficients.
  private static Tensor selectTopDetections(
      Tensor boxes, Tensor scores, List<Tensor> coefficients) {
    int classCount = scores.shape().getLast();
    Tensor flatScores = scores.flatten(1, 2).unsqueeze(2);
    int scoreCount = flatScores.shape().get(1);
    Tensor scoreIndices =
        flatScores.topK(
            1,
            scoreCount == ShapeInference.DYNAMIC
                ? MAX_DETECTIONS
                : Math.min(scoreCount, MAX_DETECTIONS));
    // The offset of 0.5 keeps the quotient away from integers, where rounding would matter.
    Tensor rowIndices = scoreIndices.plus(0.5).over(classCount).floor();
    Tensor selectedBoxes = boxes.gather(1, rowIndices);
    Tensor centers = selectedBoxes.slice(2, 0, 2);
    Tensor halfSizes = selectedBoxes.slice(2, 2, 4).times(0.5);
    Stream<Tensor> columns =
        Stream.of(
            centers.minus(halfSizes),
            centers.plus(halfSizes),
            flatScores.gather(1, scoreIndices),
            scoreIndices.minus(rowIndices.times(classCount)));
    return Tensor.concat(
        2,
        Stream.concat(columns, coefficients.stream().map(tensor -> tensor.gather(1, rowIndices)))
            .toList());
  }
}
