package org.lotuspick.study.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localizationevaluation.DistanceBinMetrics;
import org.lotuspick.logging.LogFile;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.model.PretrainedWeights;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.pytorchimport.PyTorchImporter;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.lotuspick.study.StudyRunner;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.training.FileLocks;
import org.lotuspick.training.TrainingData;
import org.lotuspick.training.TrainingJob;
import org.lotuspick.training.TrainingJobFactory;
import org.lotuspick.training.TrainingRequest;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Trains and evaluates individual trials, resuming each from its stored state.
@Component(service = TrialRunner.class)
public final class TrialRunner {
  private static final Duration LOCK_POLL_INTERVAL = Duration.ofMillis(500);

  private final ModelLoader modelLoader;
  private final SourceFactory sourceFactory;
  private final DatasetLoader datasetLoader;
  private final PyTorchImporter importer;
  private final TrainingJobFactory jobFactory;
  private final DetectorFactory detectorFactory;
  private final FileLocks locks;

  @Activate
  public TrialRunner(
      @Reference ModelLoader modelLoader,
      @Reference SourceFactory sourceFactory,
      @Reference DatasetLoader datasetLoader,
      @Reference PyTorchImporter importer,
      @Reference TrainingJobFactory jobFactory,
      @Reference DetectorFactory detectorFactory,
      @Reference FileLocks locks) {
    this.modelLoader = modelLoader;
    this.sourceFactory = sourceFactory;
    this.datasetLoader = datasetLoader;
    this.importer = importer;
    this.jobFactory = jobFactory;
    this.detectorFactory = detectorFactory;
    this.locks = locks;
  }

  /// See [StudyRunner#runTrial].
  void run(
      StudyDirectory studyDirectory,
      Study study,
      Trial trial,
      Progress progress,
      Consumer<Path> observer)
      throws InterruptedException {
    Path runDirectory = studyDirectory.resolveRunDirectory(trial);
    try (FileLocks.Lock _ = acquireLock(runDirectory, progress)) {
      studyDirectory.deleteFailure(trial);
      try {
        LogFile.callWithFile(
            runDirectory.resolve(RunFiles.LOG),
            () -> {
              trainModel(study, trial, runDirectory, progress, observer);
              evaluateModel(study, trial, runDirectory, progress);
              observer.accept(runDirectory);
              return runDirectory;
            });
      } catch (RuntimeException | OutOfMemoryError e) {
        if (e instanceof CancellationException || Thread.interrupted()) {
          throw new InterruptedException();
        }
        studyDirectory.writeFailure(trial, ErrorMessages.formatLine(e));
      }
    }
  }

  /// Throws [LotusException] if the variant of `trial` cannot be trained.
  ///
  /// @return the estimated duration of one run on this machine
  Duration estimateDuration(Study study, Trial trial, Device device) {
    try {
      return jobFactory.estimateDuration(createRequest(study, trial, device));
    } catch (LotusException e) {
      throw e.withLocation(trial.variant().name());
    }
  }

  /// Loads the dataset of `study` with the classes and splits of `variant`.
  Dataset loadDataset(Study study, Study.Variant variant, Progress progress) {
    return datasetLoader
        .openForTraining(
            Path.of(study.datasetPath()), DataConfig.of(variant.recipe().values()), progress)
        .dataset();
  }

  /// Measures the inference latency of the best model in `runDirectory`.
  double measureLatencyMillis(Study study, Path runDirectory, List<Example> examples) {
    return measureLatencyMillis(
        modelLoader.loadModel(RunFiles.getBestModelPath(runDirectory)),
        selectBackend(study),
        examples);
  }

  /// Whether an external baseline's `file` is a model, as opposed to a results file.
  boolean isModelFile(Path file) {
    return modelLoader.isModelFile(file);
  }

  /// Evaluates and times the model in `file` on `testSet`, as a row of `baseline`.
  EvaluationRecord evaluateBaselineModel(
      Study study,
      Study.ExternalBaseline baseline,
      Path file,
      Dataset dataset,
      String testSet,
      Progress progress)
      throws InterruptedException {
    InferenceModel model = modelLoader.loadModel(file);
    BackendConfig backend = selectBackend(study);
    if (model instanceof ExternalModel) {
      // The file determines its precision.
      backend = new BackendConfig(backend.engine(), backend.device(), Precision.AUTO);
    }
    try (Detector detector =
        detectorFactory.open(model, DetectorSettings.EVALUATION_DEFAULTS.withBackend(backend))) {
      ModelCostMetrics cost =
          ModelCostMetrics.of(model, file)
              .withLatencyMillis(measureLatencyMillis(model, backend, dataset.split(testSet)));
      return evaluateTestSet(
          study,
          baseline.name(),
          model,
          baseline.cost().withDefaults(cost),
          detector,
          dataset,
          testSet,
          progress);
    }
  }

  private double measureLatencyMillis(
      InferenceModel model, BackendConfig backend, List<Example> examples) {
    try (Detector detector =
        detectorFactory.open(model, DetectorSettings.PREDICTION_DEFAULTS.withBackend(backend))) {
      return ModelCostMetrics.measureLatencyMillis(detector, examples);
    }
  }

  /// Covers all inputs of the evaluation of a finished run.
  static String computeFingerprint(Study study, Dataset dataset, String testSet) {
    TrainingData trainingData =
        new TrainingData(dataset.classes(), List.of(), dataset.split(testSet));
    return trainingData.computeFingerprint() + study.distanceBinEdges() + study.precision();
  }

  /// Blocks, since the previous process of the trial may still be saving its checkpoint.
  private FileLocks.Lock acquireLock(Path runDirectory, Progress progress)
      throws InterruptedException {
    for (boolean isFirstAttempt = true; ; isFirstAttempt = false) {
      Optional<FileLocks.Lock> lock = locks.tryLock(runDirectory, ".trial-lock");
      if (lock.isPresent()) {
        return lock.get();
      }
      if (isFirstAttempt) {
        progress.note("waiting for the process that is using " + runDirectory);
      }
      Thread.sleep(LOCK_POLL_INTERVAL);
    }
  }

  private void trainModel(
      Study study, Trial trial, Path runDirectory, Progress progress, Consumer<Path> observer)
      throws InterruptedException {
    if (RunFiles.readRecord(runDirectory).filter(RunRecord::hasFinished).isEmpty()) {
      Path datasetPath = Path.of(study.datasetPath());
      TrainingJob job =
          RunFiles.isResumable(runDirectory)
              ? jobFactory.restoreJob(runDirectory, datasetPath, study.device(), progress)
              : jobFactory.createJob(
                  createRequest(study, trial, study.device()), runDirectory, progress);
      job.withEpochListener(observer).run(progress);
    }
  }

  private void evaluateModel(Study study, Trial trial, Path runDirectory, Progress progress)
      throws InterruptedException {
    Dataset dataset = loadDataset(study, trial.variant(), Progress.SILENT);
    Path modelFile = RunFiles.getBestModelPath(runDirectory);
    // Use the GPU assigned to this run, since the others are in use by other runs.
    DetectorSettings settings =
        DetectorSettings.EVALUATION_DEFAULTS.withBackend(
            study.device().findGpuIndex().isPresent()
                ? new BackendConfig(BackendConfig.AUTO_ENGINE, study.device(), study.precision())
                : selectBackend(study));
    InferenceModel model = modelLoader.loadModel(modelFile);
    ModelCostMetrics cost = ModelCostMetrics.of(model, modelFile);
    try (Detector detector = detectorFactory.open(model, settings)) {
      for (String testSet : study.testSets()) {
        Path file = EvaluationRecord.resolveFile(runDirectory, testSet);
        if (!Files.exists(file)) {
          EvaluationRecord.FILE.write(
              file,
              evaluateTestSet(
                  study,
                  trial.variant().name(),
                  model,
                  cost,
                  detector,
                  dataset,
                  testSet,
                  progress));
        }
      }
    }
  }

  private EvaluationRecord evaluateTestSet(
      Study study,
      String rowName,
      InferenceModel model,
      ModelCostMetrics cost,
      Detector detector,
      Dataset dataset,
      String testSet,
      Progress progress)
      throws InterruptedException {
    List<Example> examples = dataset.split(testSet);
    return new EvaluationRecord(
        rowName,
        study.datasetPath(),
        testSet,
        computeFingerprint(study, dataset, testSet),
        cost,
        new Evaluator(dataset.classes(), examples, null)
            .analyzeErrors(detector, model.metadata().size(), progress),
        study.distanceBinEdges().isEmpty()
            ? List.of()
            : new DistanceBinMetrics(sourceFactory, study.distanceBinEdges())
                .countMatches(detector, dataset.classes(), examples),
        TrainingOverlap.measure(model.trainingImages(), examples, progress));
  }

  private TrainingRequest createRequest(Study study, Trial trial, Device device) {
    Recipe recipe = trial.createRecipe();
    String weightsPath = trial.variant().weights();
    PretrainedWeights weights =
        weightsPath.equals(RunRecord.NO_WEIGHTS)
            ? null
            : importer.loadPretrainedWeights(Path.of(weightsPath), recipe);
    return new TrainingRequest(
        recipe, Path.of(study.datasetPath()), weights, study.precision(), device);
  }

  /// Returns the backend for evaluation and latency measurement. It does not require a GPU, since a
  /// cluster's submit host may have none.
  static BackendConfig selectBackend(Study study) {
    return new BackendConfig(
        BackendConfig.AUTO_ENGINE,
        study.device().equals(Device.CPU) ? Device.CPU : Device.AUTO,
        study.precision());
  }
}
