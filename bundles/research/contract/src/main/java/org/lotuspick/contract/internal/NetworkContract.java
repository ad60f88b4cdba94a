package org.lotuspick.contract.internal;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.contract.internal.ContractViolationException.checkCondition;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.training.TrainingJobFactory;

/// The contract test of a traced part inside a small network.
record NetworkContract(GraphTestRunner referenceRunner, TrainableModel trainableModel) {
  /// Relative to the maximum absolute value of an output.
  private static final double RELATIVE_TOLERANCE = 1e-3;

  private static final int MAX_ATTEMPTS = 12;

  /// Checks inference and gradients, for parts that have layers.
  void checkLayers() throws IOException {
    Model model = createPerturbedModel();
    for (String name : trainableModel.values().keySet()) {
      checkCondition(model.weights().containsKey(name), name + " is declared but never used");
    }
    checkInference(model, referenceRunner);
    checkGradients(model);
  }

  /// Checks that `engine` reproduces the outputs of the training engine.
  void checkEngine(Engine engine) throws IOException {
    checkInference(createPerturbedModel(), new GraphTestRunner(engine));
  }

  private Model createPerturbedModel() {
    Map<String, HostTensor> values = GraphTestRunner.perturbValues(trainableModel.values(), 0);
    return trainableModel.withValues(values).toModel();
  }

  private void checkInference(Model model, GraphTestRunner runner) throws IOException {
    Model loadedModel = saveAndReload(model);
    int stride = model.metadata().stride();
    Map<String, HostTensor> inputs =
        Map.of(
            InferenceIoNames.IMAGE,
            GraphTestRunner.createRandomTensor(1, 1, 3, 3 * stride, 5 * stride),
            InferenceIoNames.THRESHOLD,
            HostTensor.ofScalar(-1));

    Map<String, HostTensor> referenceOutputs =
        referenceRunner.runInference(model.graph(), model.weights(), inputs);
    Map<String, HostTensor> optimizedOutputs =
        runner.runInference(
            GraphOptimizer.optimizeForInference(loadedModel.graph()),
            loadedModel.weights(),
            inputs);
    referenceOutputs.forEach((name, value) -> {
      checkCondition(
          Double.isFinite(GraphTestRunner.computeMaxAbs(value)), name + " is not finite");
      checkCondition(
          GraphTestRunner.computeMaxAbsDifference(value, requireNonNull(optimizedOutputs.get(name)))
              <= RELATIVE_TOLERANCE * GraphTestRunner.computeMaxAbs(value),
          name + " changes when the model is saved, loaded and optimized");
    });
    int candidateCount =
        requireNonNull(referenceOutputs.get(InferenceIoNames.BOXES)).shape().getFirst();
    HostTensor scores = requireNonNull(referenceOutputs.get(InferenceIoNames.SCORES));
    checkCondition(
        scores.shape().equals(List.of(candidateCount, SyntheticFixture.CLASSES.size()))
            && GraphTestRunner.computeMaxAbs(scores) <= 1,
        "scores must be candidates x classes, from 0 to 1");
  }

  /// Runs optimizer steps, for parts that affect the loss or the update.
  void checkTraining(TrainingJobFactory jobFactory) {
    Sample sample = SyntheticFixture.createSample();
    Sample emptySample = new Sample(sample.image(), List.of());
    HostTensor learningRate = HostTensor.ofScalar(0.01);
    Map<String, HostTensor> hyperparameters =
        Map.of(
            OptimizerIoNames.LEARNING_RATE,
            learningRate,
            OptimizerIoNames.BIAS_LEARNING_RATE,
            learningRate,
            OptimizerIoNames.MOMENTUM,
            HostTensor.ofScalar(0.9),
            OptimizerIoNames.EMA_DECAY,
            HostTensor.ofScalar(0));
    List<List<Sample>> batches =
        List.of(List.of(sample, emptySample), List.of(emptySample), List.of(sample));
    Map<String, HostTensor> updatedValues =
        jobFactory.runSteps(trainableModel, batches, hyperparameters).values();
    checkCondition(
        updatedValues.values().stream()
            .allMatch(value -> Double.isFinite(GraphTestRunner.computeMaxAbs(value))),
        "an optimizer step produced values that are not finite");
    String firstVariableName = trainableModel.trainingGraph().listVariables().getFirst().name();
    checkCondition(
        GraphTestRunner.computeMaxAbsDifference(
                requireNonNull(updatedValues.get(firstVariableName)),
                requireNonNull(trainableModel.values().get(firstVariableName)))
            > 0,
        "optimizer steps leave " + firstVariableName + " unchanged");
  }

  /// Uses the head's raw outputs, because a real loss omits the levels that match no target.
  private void checkGradients(Model model) {
    Graph rawOutputGraph =
        model
            .graph()
            .selectOutputs(
                model.graph().outputs().keySet().stream()
                    .filter(name ->
                        name.startsWith(InferenceIoNames.RAW_PREFIX)
                            || name.equals(InferenceIoNames.PROTOTYPES))
                    .toList());
    List<Tensor> lossComponents = new ArrayList<>();
    Graph graph =
        rawOutputGraph
            .rewriteNodes((builder, index, op, inputs) -> {
              Tensor node = builder.apply(op, inputs);
              if (rawOutputGraph.outputs().containsValue(index)) {
                lossComponents.add(node.squared().average());
                builder.addOutput(
                    EngineSession.LOSS, lossComponents.stream().reduce(Tensor::plus).orElseThrow());
              }
              return node;
            })
            .selectOutputs(List.of(EngineSession.LOSS));
    // A bias before a norm has zero gradient, as may a narrow ReLU layer for some weights.
    List<String> zeroGradientNames =
        new ArrayList<>(
            graph.listVariables().stream()
                .filter(variable ->
                    variable.requiresGradient() && variable.kind() != Op.Variable.Kind.BIAS)
                .map(Op.Variable::name)
                .toList());
    for (int seed = 0; seed < MAX_ATTEMPTS && !zeroGradientNames.isEmpty(); seed++) {
      Map<String, HostTensor> gradients =
          referenceRunner.computeGradients(
              graph,
              GraphTestRunner.perturbValues(trainableModel.values(), seed),
              Map.of(
                  InferenceIoNames.IMAGE,
                  GraphTestRunner.createRandomTensor(
                      seed, 4, 3, SyntheticFixture.IMAGE_SIZE, SyntheticFixture.IMAGE_SIZE)));
      gradients.forEach((name, gradient) ->
          checkCondition(
              Double.isFinite(GraphTestRunner.computeMaxAbs(gradient)),
              "the gradient of %s is not finite".formatted(name)));
      zeroGradientNames.removeIf(
          name -> GraphTestRunner.computeMaxAbs(requireNonNull(gradients.get(name))) > 0);
    }
    checkCondition(
        zeroGradientNames.isEmpty(), "no gradient reaches " + String.join(", ", zeroGradientNames));
  }

  private static Model saveAndReload(Model model) throws IOException {
    Path file = Files.createTempFile("contract-", ".lotus");
    try {
      ModelFile.writeModel(file, model);
      return ModelFile.readModel(file);
    } finally {
      Files.delete(file);
    }
  }
}
