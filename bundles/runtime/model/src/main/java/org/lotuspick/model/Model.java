package org.lotuspick.model;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;

/// A network with its weights. It holds no code and needs no plug-in.
public record Model(
    ModelMetadata metadata,
    Graph graph,
    Map<String, HostTensor> weights,
    TrainingImages trainingImages)
    implements InferenceModel {
  /// The metadata of a model, which is stored as `card.json`.
  ///
  /// @param recipe fully resolved
  /// @param size the longer dimension of the training input, in pixels
  /// @param stride the number that the input width and height must be multiples of
  public record ModelMetadata(
      String name, Map<String, Object> recipe, List<String> classes, int size, int stride) {
    public static final OptionSpec<Integer> TILE_SIZE =
        OptionSpec.integer(
                "tile",
                0,
                8192,
                "Also train on tiles of this size in the source image; 0 for none.")
            .withUnit("pixels")
            .withDefault(0);
    public static final OptionSpec<Boolean> EXPECTED_IOU =
        OptionSpec.flag(
                "expected-iou",
                "Select each mask by expected IoU, and multiply its score by that IoU.")
            .withDefault(false);

    /// The tile size that it was trained with, in source image pixels; 0 for full images.
    public int readTileSize() {
      return new Options("", recipe).get(TILE_SIZE);
    }

    /// Whether an instance gets the mask with the highest expected IoU, and has its score
    /// multiplied by that IoU.
    public boolean usesExpectedIou() {
      return new Options("", recipe).section("head").get(EXPECTED_IOU);
    }
  }

  public Model {
    for (Op.Variable variable : graph.listVariables()) {
      HostTensor value = weights.get(variable.name());
      if (value == null || !value.shape().equals(variable.shape())) {
        throw new IllegalArgumentException(
            "no weights of shape %s for %s".formatted(variable.shape(), variable.name()));
      }
    }
  }

  /// A model whose training images are unknown.
  public Model(ModelMetadata metadata, Graph graph, Map<String, HostTensor> weights) {
    this(metadata, graph, weights, TrainingImages.UNKNOWN);
  }

  public Model withGraph(Graph newGraph) {
    return new Model(metadata, newGraph, weights, trainingImages);
  }

  public Model withTrainingImages(TrainingImages images) {
    return new Model(metadata, graph, weights, images);
  }

  /// The subgraph that computes the outputs from which instances are decoded.
  public Graph selectPredictionGraph() {
    return graph.selectOutputs(
        hasMasks()
            ? List.of(
                InferenceIoNames.BOXES,
                InferenceIoNames.SCORES,
                InferenceIoNames.COEFFICIENTS,
                InferenceIoNames.PROTOTYPES)
            : List.of(InferenceIoNames.BOXES, InferenceIoNames.SCORES));
  }

  @Override
  public boolean isQuantized() {
    return graph.nodes().stream().anyMatch(node -> node.op() instanceof Op.Quantize);
  }

  @Override
  public boolean hasMasks() {
    return graph.outputs().containsKey(InferenceIoNames.PROTOTYPES);
  }
}
