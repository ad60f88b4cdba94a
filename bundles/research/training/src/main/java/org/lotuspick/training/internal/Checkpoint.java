package org.lotuspick.training.internal;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.model.Model;
import org.lotuspick.model.TensorArchive;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.TrainingConfig;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.training.TrainingData;

/// The state needed to resume a run. It stores the graphs, so resuming needs no traced part.
record Checkpoint(RunInputs runInputs, TrainingState state, TrainableModel network) {
  private static final TensorArchive.Format FORMAT = new TensorArchive.Format("checkpoint", 1);
  private static final String METADATA_ENTRY = "run.json";
  private static final String INFERENCE_GRAPH_ENTRY = "inference.json";
  private static final String TRAINING_GRAPH_ENTRY = "learning.json";
  private static final String OPTIMIZER_GRAPH_ENTRY = "updating.json";
  private static final String VALUES_ENTRY = "values.safetensors";

  /// The dataset and precision that a run was started with.
  ///
  /// @param datasetPath the dataset's absolute path
  /// @param fingerprint see [TrainingData#computeFingerprint]
  record RunInputs(
      @JsonProperty("data") String datasetPath, String fingerprint, Precision precision) {}

  /// A checkpoint without its graphs and tensors.
  record CheckpointMetadata(
      @JsonProperty("origin") RunInputs runInputs,
      @JsonProperty("position") TrainingState state,
      @JsonProperty("card") Model.ModelMetadata modelMetadata,
      @JsonProperty("plan") TrainingConfig config,
      @JsonProperty("parts") Map<String, String> partRevisions) {}

  static Checkpoint read(Path file) {
    return TensorArchive.read(
        file,
        FORMAT,
        archive -> {
          CheckpointMetadata metadata = archive.readJson(METADATA_ENTRY, CheckpointMetadata.class);
          return new Checkpoint(
              metadata.runInputs,
              metadata.state,
              new TrainableModel(
                  metadata.modelMetadata,
                  metadata.config,
                  metadata.partRevisions,
                  archive.readJson(INFERENCE_GRAPH_ENTRY, Graph.class),
                  archive.readJson(TRAINING_GRAPH_ENTRY, Graph.class),
                  archive.readJson(OPTIMIZER_GRAPH_ENTRY, Graph.class),
                  archive.readTensors(VALUES_ENTRY)));
        });
  }

  void write(Path file) {
    CheckpointMetadata metadata =
        new CheckpointMetadata(
            runInputs, state, network.metadata(), network.config(), network.partRevisions());
    Map<String, Object> documents =
        Map.of(
            METADATA_ENTRY, metadata,
            INFERENCE_GRAPH_ENTRY, network.inferenceGraph(),
            TRAINING_GRAPH_ENTRY, network.trainingGraph(),
            OPTIMIZER_GRAPH_ENTRY, network.optimizerGraph());
    TensorArchive.write(file, FORMAT, documents, VALUES_ENTRY, network.values());
  }

  RunRecord toRunRecord(String initialWeightsPath, List<RunRecord.RunEnvironment> environments) {
    Model.ModelMetadata metadata = network.metadata();
    return new RunRecord(
        new Recipe(metadata.name(), metadata.recipe()),
        network.config().seed(),
        metadata.classes(),
        initialWeightsPath,
        runInputs.datasetPath(),
        runInputs.fingerprint(),
        network.partRevisions(),
        environments,
        network.config().epochCount(),
        state.epochs(),
        state.swaps().stream()
            .map(swap -> new RunRecord.SwapSummary(swap.epoch(), swap.settings()))
            .toList());
  }
}
