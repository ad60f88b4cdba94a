package org.lotuspick.training.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.DivergenceException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.GpuReport;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.model.Model;
import org.lotuspick.model.PretrainedWeights;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.TrainingConfig;
import org.lotuspick.recipe.WeightTransfer;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.training.FileLocks;
import org.lotuspick.training.TrainingBenchmark;
import org.lotuspick.training.TrainingData;
import org.lotuspick.training.TrainingJob;
import org.lotuspick.training.TrainingJobFactory;
import org.lotuspick.training.TrainingRequest;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Loads the dataset, builds the network and locks the run directory.
@Component
public final class DefaultTrainingJobFactory implements TrainingJobFactory {

  private record PreparedRun(TrainableModel network, TrainingData trainingData) {}

  /// The maximum number of images in the timed optimizer step.
  private static final int TIMED_IMAGE_COUNT = 8;

  /// The time to validate an image, relative to the time to train on it.
  private static final double VALIDATION_COST_RATIO = 0.6;

  private final TrainingServices baseServices;
  private final DatasetLoader datasetLoader;
  private final FileLocks locks;

  @Activate
  public DefaultTrainingJobFactory(
      @Reference PluginRegistry pluginRegistry,
      @Reference(target = Engine.TRAINING_ENGINE_FILTER) Engine engine,
      @Reference ModelBuilder modelBuilder,
      @Reference DetectorFactory detectorFactory,
      @Reference DatasetLoader datasetLoader,
      @Reference FileLocks locks) {
    baseServices = new TrainingServices(pluginRegistry, engine, modelBuilder, detectorFactory);
    this.datasetLoader = datasetLoader;
    this.locks = locks;
  }

  @Override
  public TrainingJob createJob(TrainingRequest request, Path outputDirectory, Progress progress) {
    TrainingServices services = bindServices(request.device(), progress);
    RunDirectory.requireUnusedDirectory(outputDirectory);
    PreparedRun run = prepareRun(request, request.recipe(), progress);
    String datasetPath = request.datasetPath().toAbsolutePath().normalize().toString();
    var inputs =
        new Checkpoint.RunInputs(
            datasetPath, run.trainingData.computeFingerprint(), request.precision());
    PretrainedWeights weights = request.pretrainedWeights();
    String weightsPath =
        weights == null
            ? RunRecord.NO_WEIGHTS
            : weights.file().toAbsolutePath().normalize().toString();
    TrainingImages inheritedImages =
        weights == null ? TrainingImages.NONE : weights.trainingImages();
    TrainingImages images =
        TrainingOverlap.recordImages(
            inheritedImages, run.trainingData.trainingExamples(), progress);
    Checkpoint checkpoint = new Checkpoint(inputs, TrainingState.INITIAL, run.network);
    RunDirectory runDirectory = RunDirectory.create(locks, outputDirectory, weightsPath, images);
    try {
      return new DefaultTrainingJob(services, runDirectory, checkpoint, run.trainingData);
    } catch (RuntimeException e) {
      runDirectory.close();
      throw e;
    }
  }

  @Override
  public Duration estimateDuration(TrainingRequest request) {
    TrainingServices services = bindServices(request.device(), Progress.SILENT);
    PreparedRun run = prepareRun(request, request.recipe(), Progress.SILENT);
    TrainingConfig config = run.network.config();
    List<Example> timedExamples =
        Evaluator.sampleEvenly(
            run.trainingData.trainingExamples(), Math.min(config.batchSize(), TIMED_IMAGE_COUNT));
    try (TrainingContext context =
        TrainingContext.of(services, request.precision(), run.network, timedExamples)) {
      // The first step also compiles the graphs.
      context.runStep(TrainingState.INITIAL);
      double stepSeconds = context.runStep(TrainingState.INITIAL).elapsedSeconds();
      int sampleCount = context.schedule().epochImageCount();
      int stepSampleCount = Math.min(sampleCount, context.schedule().getEffectiveBatchSize());
      double secondsPerImage = stepSeconds / stepSampleCount * sampleCount / timedExamples.size();
      double validationCost = VALIDATION_COST_RATIO * run.trainingData.validationExamples().size();
      double weightedImagesPerEpoch =
          run.trainingData.trainingExamples().size() + validationCost / config.validationInterval();
      return Duration.ofMillis(
          Math.round(1000 * secondsPerImage * weightedImagesPerEpoch * config.epochCount()));
    } catch (DivergenceException _) {
      // The run itself will fail in the same step and report the cause.
      return Duration.ZERO;
    }
  }

  @Override
  public TrainingBenchmark runBenchmark(
      TrainingRequest request, double durationSeconds, Progress progress) {
    TrainingServices services = bindServices(request.device(), progress);
    // Some augmentations are disabled late in a run, which a fast device would otherwise reach.
    Recipe longRecipe = request.recipe().withSettings(List.of("train.epochs=1000000"));
    PreparedRun run = prepareRun(request, longRecipe, progress);
    try (TrainingContext context =
        TrainingContext.of(
            services, request.precision(), run.network, run.trainingData.trainingExamples())) {
      return StepTimer.runBenchmark(services, context, durationSeconds);
    } catch (DivergenceException e) {
      throw e.withMessage(e.getMessage() + "; try a lower learning rate (optimizer.rate)");
    }
  }

  @Override
  public TrainableModel runSteps(
      TrainableModel network, List<List<Sample>> batches, Map<String, HostTensor> hyperparameters) {
    try (var executor = new TrainStepExecutor(baseServices.engine(), Precision.AUTO, network)) {
      Collator collator = executor.getGraphs().createCollator();
      batches.forEach(batch -> executor.runStep(List.of(collator.collate(batch)), hyperparameters));
      return executor.createSnapshot();
    }
  }

  @Override
  public List<Gpu> listGpus() {
    return baseServices.engine().inspectGpus().map(GpuReport::listUsableGpus).orElse(List.of());
  }

  /// @param recipe replaces that of `request`
  private PreparedRun prepareRun(TrainingRequest request, Recipe recipe, Progress progress) {
    Path datasetPath = request.datasetPath();
    PretrainedWeights weights = request.pretrainedWeights();
    SampleLoader.validateOptions(
        baseServices.pluginRegistry(), recipe.toOptions().section("augment"));
    DatasetLoader.ResolvedDataset resolvedDataset =
        datasetLoader.openForTraining(datasetPath, DataConfig.of(recipe.values()), progress);
    TrainingData trainingData =
        TrainingData.of(resolvedDataset.dataset(), weights == null ? List.of() : weights.classes());
    if (trainingData.streamTrainingLabels().findAny().isEmpty()) {
      throw new BadInputException(datasetPath + ": no training image has a label");
    }
    if (trainingData.validationExamples().isEmpty()) {
      throw new BadInputException(datasetPath + ": the validation split has no images");
    }
    TrainableModel network =
        trainingData.buildNetwork(
            baseServices.modelBuilder(), embedDataConfig(recipe, resolvedDataset.config()));
    if (weights != null) {
      WeightTransfer transfer = WeightTransfer.of(network, weights.weights());
      reportTransfer(transfer, progress);
      network = transfer.network();
    }
    return new PreparedRun(network, trainingData);
  }

  @Override
  public TrainingJob restoreJob(
      Path runPath, @Nullable Path datasetPathOverride, Device device, Progress progress) {
    TrainingServices services = bindServices(device, progress);
    RunDirectory runDirectory = RunDirectory.reopen(locks, runPath);
    try {
      Checkpoint checkpoint = runDirectory.readCheckpoint();
      Path storedPath = Path.of(checkpoint.runInputs().datasetPath());
      Path datasetPath = Objects.requireNonNullElse(datasetPathOverride, storedPath);
      Model.ModelMetadata metadata = checkpoint.network().metadata();
      Dataset dataset = datasetLoader.openForModel(datasetPath, metadata.recipe(), progress);
      TrainingData trainingData = TrainingData.of(dataset, metadata.classes());
      if (!trainingData.computeFingerprint().equals(checkpoint.runInputs().fingerprint())) {
        throw new BadInputException(
            "%s: images or labels have changed since %s began; start a new run with --weights"
                .formatted(datasetPath, runPath));
      }
      return new DefaultTrainingJob(services, runDirectory, checkpoint, trainingData);
    } catch (RuntimeException e) {
      runDirectory.close();
      throw e;
    }
  }

  private TrainingServices bindServices(Device device, Progress progress) {
    Engine engine = baseServices.engine().withDevice(device);
    if (device.equals(Device.AUTO) && engine.getGpu().isEmpty()) {
      var problem = baseServices.engine().inspectGpus().map(GpuReport::errorMessage);
      problem.ifPresent(
          text -> progress.note("no usable GPU, so training runs on the CPU: " + text));
    }
    return baseServices.withEngine(engine);
  }

  /// The recipe is stored in the checkpoint and the models, from which `resume` and `eval` read the
  /// splits.
  private static Recipe embedDataConfig(Recipe recipe, DataConfig dataConfig) {
    Recipe baseRecipe = recipe.withValue(DataConfig.KEY, null);
    return dataConfig.properties().isEmpty()
        ? baseRecipe
        : baseRecipe.withValue(DataConfig.KEY, dataConfig.properties());
  }

  private static void reportTransfer(WeightTransfer transfer, Progress progress) {
    if (transfer.transferredNames().isEmpty()) {
      throw new BadInputException(
          "no pretrained tensor matches this recipe in name and shape; check that the scale is the same");
    }
    progress.note(
        "transferred: %s of %s tensors"
            .formatted(transfer.transferredNames().size(), transfer.network().values().size()));
    if (!transfer.missingNames().isEmpty()) {
      progress.note(
          "newly initialized: "
              + String.join(", ", transfer.toModulePaths(transfer.missingNames())));
    }
    if (!transfer.unusedNames().isEmpty()) {
      progress.note(
          "unused weights: " + String.join(", ", transfer.toModulePaths(transfer.unusedNames())));
    }
  }
}
