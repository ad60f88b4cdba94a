package org.lotuspick.onnxruntime.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.vision.Image;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InputSize;

/// Adapts an ONNX file to the inputs and outputs of [InferenceIoNames], for one image.
record ExternalGraph(ExternalModel model, OrtGraph graph) implements CompiledGraph {
  private static final List<String> CANDIDATE_NAMES =
      List.of(InferenceIoNames.BOXES, InferenceIoNames.SCORES, InferenceIoNames.COEFFICIENTS);

  /// Runs the model once, since the shapes of a dynamic model's outputs are not declared.
  static ExternalGraph create(ExternalModel model, OrtGraph graph) {
    int stride = model.metadata().stride();
    int sideLength = Math.ceilDiv(model.metadata().size(), stride) * stride;
    InputSize size =
        Objects.requireNonNullElse(model.fixedSize(), new InputSize(sideLength, sideLength));
    ExternalGraph externalGraph = new ExternalGraph(model, graph);
    externalGraph.runInference(Image.filled(size.width(), size.height(), 128), 0).close();
    return externalGraph;
  }

  @Override
  public GraphOutputs run(Map<String, ? extends InputValue> inputs) {
    var batch = (InputValue.ImageBatch) requireNonNull(inputs.get(InferenceIoNames.IMAGE));
    var threshold = (HostTensor) requireNonNull(inputs.get(InferenceIoNames.THRESHOLD));
    return runInference(batch.images().getFirst(), threshold.toScalar());
  }

  private GraphOutputs runInference(Image image, float threshold) {
    InputValue batch = new InputValue.ImageBatch(Collections.nCopies(graph.getBatchSize(), image));
    List<HostTensor> outputs;
    try (GraphOutputs results = graph.run(Map.of(graph.getFirstInputName(), batch))) {
      outputs = graph.listOutputNames().stream().map(results::readOutput).toList();
    }
    OutputLayout layout = OutputLayout.valueOf(model.layoutName());
    int classCount = model.metadata().classes().size();
    List<List<Integer>> shapes = outputs.stream().map(HostTensor::shape).toList();
    layout.validateShapes(model.file(), shapes, classCount, model.hasMasks());
    if (shapes.stream().anyMatch(shape -> shape.getFirst() != graph.getBatchSize())) {
      throw OutputLayout.createError(model.file(), shapes, "the batch size is not the input's");
    }
    if (model.hasMasks() && !coversImageEvenly(shapes.getLast(), image)) {
      throw OutputLayout.createError(
          model.file(),
          shapes,
          "the prototypes do not divide the input of %dx%d evenly"
              .formatted(image.width(), image.height()));
    }
    List<HostTensor> candidates =
        layout.extractCandidates(model.file(), outputs, classCount, threshold);
    return new GraphOutputs() {
      @Override
      public HostTensor readOutput(String outputName) {
        return outputName.equals(InferenceIoNames.PROTOTYPES)
            ? outputs.getLast()
            : candidates.get(CANDIDATE_NAMES.indexOf(outputName));
      }

      @Override
      public InputValue.DeviceTensor getDeviceTensor(String outputName) {
        throw new UnsupportedOperationException("the outputs of an ONNX file are on the Java heap");
      }

      @Override
      public void close() {}
    };
  }

  private static boolean coversImageEvenly(List<Integer> prototypeShape, Image image) {
    int stride = image.width() / Math.max(1, prototypeShape.get(3));
    return stride * prototypeShape.get(3) == image.width()
        && stride * prototypeShape.get(2) == image.height();
  }
}
