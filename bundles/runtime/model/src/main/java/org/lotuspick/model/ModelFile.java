package org.lotuspick.model;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.graph.Graph;

/// The `.lotus` file: a [TensorArchive] of a model's metadata, graph and weights.
public final class ModelFile {
  private static final TensorArchive.Format FLOAT_FORMAT = new TensorArchive.Format("model", 1);

  /// Adds the `Quantize` op. Other models keep version 1, which every release reads.
  private static final TensorArchive.Format QUANTIZED_FORMAT = new TensorArchive.Format("model", 2);

  private static final String METADATA_ENTRY = "card.json";
  private static final String GRAPH_ENTRY = "graph.json";
  private static final String WEIGHTS_ENTRY = "weights.safetensors";

  private ModelFile() {}

  public static void writeModel(Path file, Model model) {
    Map<String, byte[]> binaryEntries = new HashMap<>();
    binaryEntries.put(WEIGHTS_ENTRY, Safetensors.encode(model.weights()));
    // Readers skip unknown entries, so this entry needs no new format version.
    if (!model.trainingImages().isUnknown()) {
      binaryEntries.put(TrainingImages.FILE_NAME, model.trainingImages().toBytes());
    }
    TensorArchive.write(
        file,
        model.isQuantized() ? QUANTIZED_FORMAT : FLOAT_FORMAT,
        Map.of(METADATA_ENTRY, model.metadata(), GRAPH_ENTRY, model.graph()),
        binaryEntries);
  }

  public static Model readModel(Path file) {
    return TensorArchive.read(
        file,
        QUANTIZED_FORMAT,
        archive -> {
          Model model =
              new Model(
                  archive.readJson(METADATA_ENTRY, Model.ModelMetadata.class),
                  archive.readJson(GRAPH_ENTRY, Graph.class),
                  archive.readTensors(WEIGHTS_ENTRY),
                  archive
                      .findBytes(TrainingImages.FILE_NAME)
                      .map(TrainingImages::fromBytes)
                      .orElse(TrainingImages.UNKNOWN));
          validateModel(model);
          return model;
        });
  }

  /// Rejects a model that would otherwise fail inside an engine.
  private static void validateModel(Model model) {
    Graph graph = model.graph();
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, model.metadata().size());
    if (model.metadata().stride() < 1
        || !graph
            .outputs()
            .keySet()
            .containsAll(List.of(InferenceIoNames.BOXES, InferenceIoNames.SCORES))
        || shapes.get(graph.getOutputIndex(InferenceIoNames.SCORES)).getLast()
            != model.metadata().classes().size()) {
      throw new IllegalArgumentException("the model's metadata does not match its graph");
    }
  }
}
