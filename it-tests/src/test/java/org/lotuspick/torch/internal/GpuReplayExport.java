package org.lotuspick.torch.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.EngineSession.ExecutionMode;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Image;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.data.internal.DefaultDatasetLoader;
import org.lotuspick.it.networks.ModelFixtures;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Safetensors;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.training.TrainingData;
import org.lotuspick.training.internal.TrainingGraphs;
import tools.jackson.databind.json.JsonMapper;

/// Writes the archive that `gpu_replay.py` reads: the scripts that a GPU would run for one training
/// step and one inference, their inputs, and the CPU's results. `it-tests/gpu-export.sh` runs it.
class GpuReplayExport {
  /// Results with more elements than this are subsampled with a stride.
  private static final int MAX_EXPECTED_COUNT = 200_000;

  private static final String PARAMETER_BUFFER_NAME = "flat/updated";

  private final Map<String, HostTensor> tensors = new HashMap<>();
  private final Map<String, Integer> strides = new HashMap<>();

  @Test
  void writeArchive() throws IOException {
    Recipe recipe = ModelFixtures.RECIPE_LOADER.loadRecipe(System.getProperty("lotus.recipe"));
    TrainingData trainingData =
        TrainingData.of(
            new DefaultDatasetLoader(ModelFixtures.PARTS)
                .open(Path.of(System.getProperty("lotus.data")), Progress.SILENT),
            List.of());
    TrainableModel network = trainingData.buildNetwork(ModelFixtures.MODEL_BUILDER, recipe);
    // Values that are exact in fp16 are stored in half the space.
    for (HostTensor value : network.values().values()) {
      IntStream.range(0, value.values().length)
          .forEach(i -> value.values()[i] = Safetensors.roundToFloat16(value.values()[i]));
    }
    TrainingGraphs graphs = new TrainingGraphs(network);
    Map<String, InputValue> inputs = createInputs(graphs, network, trainingData);
    List<Image> images = ((InputValue.ImageBatch) inputs.get(InferenceIoNames.IMAGE)).images();
    Graph inferenceGraph =
        GraphOptimizer.optimizeForInference(network.toModel().selectPredictionGraph());

    tensors.putAll(network.values());
    tensors.putAll(graphs.packValues(network.values()));
    try (EngineSession session = ModelFixtures.ENGINE.open(Precision.FP32)) {
      tensors.forEach(session::writeVariable);
      runStep(session, graphs, inputs);
      Map<String, InputValue> firstImageInputs = new HashMap<>(inputs);
      firstImageInputs.put(InferenceIoNames.IMAGE, new InputValue.ImageBatch(images.subList(0, 1)));
      try (CompiledGraph.GraphOutputs results =
          session.compileGraph(inferenceGraph, ExecutionMode.INFER).run(firstImageInputs)) {
        inferenceGraph
            .outputs()
            .keySet()
            .forEach(name -> addExpectedOutput(name, results.readOutput(name)));
      }
    }
    inputs.forEach((name, input) -> {
      if (input instanceof HostTensor tensor) {
        tensors.put("input/" + name, tensor);
      }
    });

    try (ZipOutputStream zip =
        new ZipOutputStream(Files.newOutputStream(Path.of(System.getProperty("lotus.archive"))))) {
      Map<String, Object> programs = new HashMap<>();
      for (Precision precision : List.of(Precision.FP32, Precision.BF16)) {
        ExecutionConfig executionConfig = ExecutionConfig.forGpu(precision, 90);
        writeScript(
            zip, precision + "/float-upload", TensorTransfers.generateFloatUpload(executionConfig));
        writeScript(
            zip, precision + "/image-upload", TensorTransfers.generateImageUpload(executionConfig));
        for (var entry :
            Map.of(
                    ExecutionMode.TRAIN,
                    graphs.getTrainingGraph(),
                    ExecutionMode.UPDATE,
                    graphs.getOptimizerGraph(),
                    ExecutionMode.INFER,
                    inferenceGraph)
                .entrySet()) {
          String name = precision + "/" + entry.getKey();
          ScriptedGraph scriptedGraph =
              ScriptedGraph.generate(entry.getValue(), executionConfig, entry.getKey());
          writeScript(zip, name + "-setup", scriptedGraph.setupStatements());
          writeScript(zip, name, scriptedGraph.mainStatements());
          programs.put(
              name,
              Map.of(
                  "setupArguments", getNames(scriptedGraph.setupArguments()),
                  "arguments", getNames(scriptedGraph.mainArguments()),
                  "outputs", scriptedGraph.outputNames()));
        }
      }
      zip.putNextEntry(new ZipEntry("manifest.json"));
      zip.write(
          JsonMapper.shared()
              .writeValueAsBytes(
                  Map.of(
                      "programs",
                      programs,
                      "strides",
                      strides,
                      "size",
                      network.metadata().size())));
      zip.putNextEntry(new ZipEntry("tensors.safetensors"));
      zip.write(Safetensors.encode(tensors));
      zip.putNextEntry(new ZipEntry("images.rgb"));
      for (Image image : images) {
        zip.write(image.rgb());
      }
    }
  }

  private static Map<String, InputValue> createInputs(
      TrainingGraphs graphs, TrainableModel network, TrainingData trainingData) {
    Options augmentOptions = new Options("", network.metadata().recipe()).section("augment");
    try (SampleLoader loader =
        new SampleLoader(
            ModelFixtures.PARTS,
            trainingData.trainingExamples(),
            network.metadata().size(),
            augmentOptions,
            0)) {
      Map<String, InputValue> inputs =
          new HashMap<>(
              graphs
                  .createCollator()
                  .collate(
                      IntStream.range(0, Integer.getInteger("lotus.batch"))
                          .mapToObj(
                              index -> loader.loadSample(index % loader.getSampleCount(), index, 0))
                          .toList())
                  .inputs());
      Map.of(
              OptimizerIoNames.LEARNING_RATE, network.config().learningRate(),
              OptimizerIoNames.BIAS_LEARNING_RATE, network.config().learningRate(),
              OptimizerIoNames.MOMENTUM, network.config().momentum(),
              OptimizerIoNames.EMA_DECAY, 0.5,
              // Every candidate passes the threshold, so rounding cannot change their count.
              InferenceIoNames.THRESHOLD, -1.0)
          .forEach((name, value) -> inputs.put(name, HostTensor.ofScalar(value)));
      return inputs;
    }
  }

  private void runStep(
      EngineSession session, TrainingGraphs graphs, Map<String, InputValue> inputs) {
    CompiledGraph trainingProgram =
        session.compileGraph(graphs.getTrainingGraph(), ExecutionMode.TRAIN);
    trainingProgram.run(inputs).close();
    try (CompiledGraph.GraphOutputs results =
        session.compileGraph(graphs.getOptimizerGraph(), ExecutionMode.UPDATE).run(inputs)) {
      addExpectedOutput(
          TrainingGraphs.SUMMARY_OUTPUT, results.readOutput(TrainingGraphs.SUMMARY_OUTPUT));
    }
    addExpectedOutput("parameters", session.readVariable(PARAMETER_BUFFER_NAME));

    // Reading a gradient clears it, so the pass is repeated from the same parameters.
    session.writeVariable(PARAMETER_BUFFER_NAME, tensors.get(PARAMETER_BUFFER_NAME));
    trainingProgram.run(inputs).close();
    GraphBuilder graphBuilder = new GraphBuilder();
    Op.Variable parameters =
        new Op.Variable(
            PARAMETER_BUFFER_NAME,
            tensors.get(PARAMETER_BUFFER_NAME).shape(),
            Op.Variable.Kind.WEIGHT);
    graphBuilder.addOutput(
        "gradient", graphBuilder.apply(parameters).apply(new Op.Gradient()).times(1));
    try (CompiledGraph.GraphOutputs results =
        session.compileGraph(graphBuilder.build(), ExecutionMode.UPDATE).run(Map.of())) {
      addExpectedOutput("gradient", results.readOutput("gradient"));
    }
  }

  private void addExpectedOutput(String name, HostTensor value) {
    // An odd stride avoids sampling the same channels repeatedly.
    int stride = Math.ceilDiv(value.values().length, MAX_EXPECTED_COUNT) | 1;
    float[] sampledValues = new float[Math.ceilDiv(value.values().length, stride)];
    IntStream.range(0, sampledValues.length)
        .forEach(i -> sampledValues[i] = value.values()[i * stride]);
    tensors.put("expected/" + name, new HostTensor(List.of(sampledValues.length), sampledValues));
    strides.put(name, stride);
  }

  private static void writeScript(ZipOutputStream zip, String name, List<String> statements)
      throws IOException {
    zip.putNextEntry(new ZipEntry(name + ".pt"));
    zip.write(TorchScriptModule.createArchive(statements));
  }

  private static List<String> getNames(List<Op> arguments) {
    return arguments.stream()
        .map(op ->
            op instanceof Op.Input input ? "input/" + input.name() : ((Op.Variable) op).name())
        .toList();
  }
}
