package org.lotuspick.training.internal;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.data.DownscaledImages;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.recipe.TrainableModel;

/// A run's validation images at one input size. They are cached across epochs, so that a large
/// image is decoded only once.
///
/// @param sampleLoader for the validation loss, without augmentation
record ValidationSet(int inputSize, DownscaledImages images, SampleLoader sampleLoader)
    implements AutoCloseable {
  /// Enough for a smooth loss curve, and cheap relative to an epoch of any size.
  private static final int MAX_LOSS_IMAGE_COUNT = 64;

  /// Fixed, since some loss components are means over a batch's matches.
  private static final int LOSS_BATCH_SIZE = 4;

  static ValidationSet of(
      PluginRegistry pluginRegistry, List<Example> examples, Model.ModelMetadata metadata) {
    List<Example> lossExamples = Evaluator.sampleEvenly(examples, MAX_LOSS_IMAGE_COUNT);
    int size = metadata.size();
    int tileSize = metadata.readTileSize();
    return new ValidationSet(
        size,
        DownscaledImages.createWithCache(examples, tileSize > 0 ? 0 : size),
        new SampleLoader(pluginRegistry, lossExamples, size, tileSize, Options.none(), 0));
  }

  ErrorAnalysis evaluateModel(TrainingServices services, Model model, Precision precision) {
    var backend = new BackendConfig(BackendConfig.AUTO_ENGINE, services.getDevice(), precision);
    var settings = DetectorSettings.EVALUATION_DEFAULTS.withBackend(backend);
    try (Detector detector = services.detectorFactory().open(model, settings)) {
      return new Evaluator(model.metadata().classes(), images.getExamples(), null)
          .analyzeErrors(detector, images::readImage, Progress.SILENT);
    }
  }

  /// The mean of each loss component of the EMA weights, without augmentation.
  ///
  /// @param snapshot supplies the variables that only the loss reads
  Map<String, Double> computeMeanLosses(
      TrainingServices services,
      TrainStepExecutor stepExecutor,
      TrainableModel snapshot,
      Model emaModel) {
    TrainingGraphs graphs = stepExecutor.getGraphs();
    Collator collator = graphs.createCollator();
    List<Integer> indices =
        Evaluator.sampleEvenly(
            IntStream.range(0, sampleLoader.getSampleCount()).boxed().toList(),
            MAX_LOSS_IMAGE_COUNT);
    Map<String, HostTensor> values = new HashMap<>(snapshot.values());
    values.putAll(emaModel.weights());
    Map<String, HostTensor> packedValues = graphs.packValues(values);
    Map<String, Double> meanLosses = new LinkedHashMap<>();
    try (EngineSession session = services.engine().open(stepExecutor.getPrecision())) {
      graphs.getTrainingGraph().listVariables().stream()
          .map(Op.Variable::name)
          .forEach(name -> session.writeVariable(name, requireNonNull(packedValues.get(name))));
      CompiledGraph lossProgram =
          session.compileGraph(graphs.getTrainingGraph(), EngineSession.ExecutionMode.INFER);
      indices.stream()
          .gather(
              Gatherers.mapConcurrent(
                  services.countWorkers(),
                  index -> collator.encodeSample(sampleLoader.loadSample(index, 0, 1))))
          .gather(Gatherers.windowFixed(LOSS_BATCH_SIZE))
          .forEach(samples -> {
            try (CompiledGraph.GraphOutputs outputs =
                lossProgram.run(collator.collateEncodedSamples(samples).inputs())) {
              float[] lossSums = outputs.readOutput(TrainingGraphs.LOSS_SUMS).values();
              for (int i = 0; i < lossSums.length; i++) {
                double lossContribution = (double) lossSums[i] / indices.size();
                meanLosses.merge(graphs.getLossNames().get(i), lossContribution, Double::sum);
              }
            }
          });
    }
    meanLosses.values().removeIf(meanLoss -> !Double.isFinite(meanLoss));
    return meanLosses;
  }

  @Override
  public void close() {
    images.close();
    sampleLoader.close();
  }
}
