package org.lotuspick.recipe;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.part.Options;
import org.lotuspick.model.Model;
import org.lotuspick.model.Safetensors;

/// The graphs and variables built from a recipe. It holds no reference to a part.
///
/// @param partRevisions for each traced part, as `role name`, the revision of the code that traced
///   it
/// @param inferenceGraph see [InferenceIoNames]
/// @param trainingGraph maps an image and [LossIoNames] to the loss and its components
/// @param optimizerGraph one optimizer step; see [OptimizerIoNames]
/// @param values of the variables; optimizer state and EMA are absent before training
public record TrainableModel(
    Model.ModelMetadata metadata,
    TrainingConfig config,
    Map<String, String> partRevisions,
    Graph inferenceGraph,
    Graph trainingGraph,
    Graph optimizerGraph,
    Map<String, HostTensor> values) {
  /// The same graphs with other values.
  public TrainableModel withValues(Map<String, HostTensor> newValues) {
    return new TrainableModel(
        metadata, config, partRevisions, inferenceGraph, trainingGraph, optimizerGraph, newValues);
  }

  /// The limit of the EMA decay. It is read from the recipe, since `config` is a stored format.
  public double readEmaDecay() {
    return new Options("", metadata.recipe()).get(RecipeSchema.TRAIN).get(RecipeSchema.EMA_DECAY);
  }

  /// The EMA weights as a model. Weight matrices are rounded to fp16, which halves the file size;
  /// rounding precedes validation, so the file reproduces the validation metrics.
  public Model createEmaModel() {
    Map<String, HostTensor> weights = new LinkedHashMap<>();
    for (Op.Variable variable : inferenceGraph.listVariables()) {
      float[] emaValues =
          requireNonNull(values.get(OptimizerIoNames.EMA_PREFIX + variable.name()))
              .values()
              .clone();
      for (int i = 0; variable.kind() == Op.Variable.Kind.WEIGHT && i < emaValues.length; i++) {
        emaValues[i] = Safetensors.roundToFloat16(emaValues[i]);
      }
      weights.put(variable.name(), new HostTensor(variable.shape(), emaValues));
    }
    return withValues(weights).toModel();
  }

  /// The inference graph with only the variables that it reads.
  public Model toModel() {
    Map<String, HostTensor> weights = new LinkedHashMap<>(values);
    Stream<String> names = inferenceGraph.listVariables().stream().map(Op.Variable::name);
    weights.keySet().retainAll(names.collect(Collectors.toSet()));
    return new Model(metadata, inferenceGraph, weights);
  }
}
