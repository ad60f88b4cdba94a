package org.lotuspick.commands.research.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.commands.DetectorOptions;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.localizationevaluation.StrategyEvaluator;
import org.lotuspick.localizationevaluation.StrategyMetrics;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "eval",
    summary = "Evaluate a model, a results file, or localization strategies on a dataset",
    example = "eval runs/first/best.lotus --data images")
public final class EvalCommand implements Command {
  private final ModelLoader modelLoader;
  private final PluginRegistry registry;
  private final DatasetLoader datasetLoader;
  private final SourceFactory sourceFactory;
  private final DetectorFactory detectorFactory;

  @Parameters(
      paramLabel = "MODEL",
      arity = "0..1",
      description = "The .lotus, .pt or .onnx file to evaluate.")
  private @Nullable Path modelFile;

  @Option(
      names = "--data",
      paramLabel = "PATH",
      required = true,
      description = "The dataset directory or file.")
  private @Nullable Path datasetPath;

  @Option(
      names = "--split",
      paramLabel = "NAME",
      description =
          "train, val, test, a named test set, or all. Default: val, or all where there are no splits.")
  private @Nullable String split;

  @Option(
      names = "--results",
      paramLabel = "FILE",
      description = "Detections in COCO's results format, instead of a model.")
  private @Nullable Path resultsFile;

  @Mixin private DetectorOptions detectorOptions = new DetectorOptions();

  @Option(
      names = "--max-detections",
      paramLabel = "N",
      description =
          "Maximum detections per class and image. Default: 100, or unlimited with tiles.")
  private @Nullable Integer maxDetections;

  @Option(
      names = "--from-labels",
      description = "Evaluate only the strategies, on ground truth masks.")
  private boolean fromLabels;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Store the evaluation here, with a report.")
  private @Nullable Path outputDirectory;

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();
  @Mixin private StrategyOptions strategyOptions = new StrategyOptions();

  @Activate
  public EvalCommand(
      @Reference ModelLoader modelLoader,
      @Reference PluginRegistry registry,
      @Reference DatasetLoader datasetLoader,
      @Reference SourceFactory sourceFactory,
      @Reference DetectorFactory detectorFactory) {
    this.modelLoader = modelLoader;
    this.registry = registry;
    this.datasetLoader = datasetLoader;
    this.sourceFactory = sourceFactory;
    this.detectorFactory = detectorFactory;
  }

  @Override
  public EvaluationReport run(Invocation invocation) throws InterruptedException {
    if (Collections.frequency(List.of(modelFile != null, resultsFile != null, fromLabels), true)
        != 1) {
      throw new BadInputException("eval: give either a MODEL or --results FILE or --from-labels");
    }
    Progress progress = invocation.progress();
    DetectorSettings settings = detectorOptions.applyTo(DetectorSettings.EVALUATION_DEFAULTS);
    if (modelFile == null && !settings.equals(DetectorSettings.EVALUATION_DEFAULTS)) {
      throw new BadInputException(
          "eval: --size, --tile, --nms-iou, --precision, --device and --engine are for a MODEL");
    }
    if (resultsFile != null && strategyOptions.hasOverrides()) {
      throw new BadInputException("eval: strategies are evaluated for a MODEL or --from-labels");
    }
    Path evaluatedFile = modelFile != null ? modelFile : resultsFile;
    if (outputDirectory != null && evaluatedFile == null) {
      throw new BadInputException("eval: --out is for a MODEL or --results");
    }
    EvaluationDirectory evaluationDirectory =
        outputDirectory == null
            ? null
            : new EvaluationDirectory(outputDirectory, requireNonNull(evaluatedFile), split);
    if (modelFile != null) {
      return evaluateModel(modelFile, settings, evaluationDirectory, progress);
    }
    Dataset dataset = openDataset(Map.of(), evaluationDirectory, progress);
    if (resultsFile == null) {
      return new EvaluationReport(null, evaluateStrategies(dataset, null, progress), null);
    }
    Evaluator evaluator = createEvaluator(dataset);
    if (evaluationDirectory == null) {
      return new EvaluationReport(
          evaluator.evaluateResults(resultsFile, dataset.ids()), null, null);
    }
    ErrorAnalysis analysis = evaluator.analyzeResultErrors(resultsFile, dataset.ids());
    evaluationDirectory.writeEvaluation(
        dataset, ModelCostMetrics.UNKNOWN, analysis, null, progress);
    return new EvaluationReport(analysis.metrics(), null, null);
  }

  private EvaluationReport evaluateModel(
      Path file,
      DetectorSettings settings,
      @Nullable EvaluationDirectory evaluationDirectory,
      Progress progress)
      throws InterruptedException {
    InferenceModel model = modelLoader.loadModel(file);
    var deploymentSettings = detectorOptions.applyTo(DetectorSettings.PREDICTION_DEFAULTS);
    settings.createTileNotice(model.metadata()).ifPresent(progress::note);
    try (Detector detector = detectorFactory.open(model, settings).withProgress(progress)) {
      Dataset dataset = openDataset(model.metadata().recipe(), evaluationDirectory, progress);
      Map<String, StrategyMetrics> strategyMetrics = null;
      if (strategyOptions.hasOverrides()
          || (detector.hasMasks() && StrategyEvaluator.hasGroundTruth(dataset))) {
        // Strategies use the deployment confidence threshold, not the low one for mAP.
        try (Detector deploymentDetector = detectorFactory.open(model, deploymentSettings)) {
          strategyMetrics = evaluateStrategies(dataset, deploymentDetector, progress);
        }
      }
      int inputSize = settings.imageSize() > 0 ? settings.imageSize() : model.metadata().size();
      ErrorAnalysis analysis =
          createEvaluator(dataset).analyzeErrors(detector, inputSize, progress);
      List<Example> examples = selectExamples(dataset);
      var overlap = TrainingOverlap.measure(model.trainingImages(), examples, progress);
      if (evaluationDirectory != null) {
        try (Detector deploymentDetector = detectorFactory.open(model, deploymentSettings)) {
          var latencyMillis = ModelCostMetrics.measureLatencyMillis(deploymentDetector, examples);
          ModelCostMetrics cost = ModelCostMetrics.of(model, file).withLatencyMillis(latencyMillis);
          evaluationDirectory.writeEvaluation(dataset, cost, analysis, overlap, progress);
        }
      }
      return new EvaluationReport(analysis.metrics(), strategyMetrics, overlap);
    }
  }

  /// @param detector null for the ground truth masks
  private Map<String, StrategyMetrics> evaluateStrategies(
      Dataset dataset, @Nullable Detector detector, Progress progress) throws InterruptedException {
    return strategyOptions
        .createEvaluator(registry, sourceFactory)
        .evaluateStrategies(dataset, selectExamples(dataset), detector, progress);
  }

  private Dataset openDataset(
      Map<String, Object> recipe,
      @Nullable EvaluationDirectory evaluationDirectory,
      Progress progress) {
    Dataset dataset =
        dataOptions.openDataset(datasetLoader, requireNonNull(datasetPath), recipe, progress);
    if (evaluationDirectory != null) {
      evaluationDirectory.requireReplaceable(dataset);
    }
    return dataset;
  }

  private Evaluator createEvaluator(Dataset dataset) {
    return new Evaluator(dataset.classes(), selectExamples(dataset), maxDetections);
  }

  private List<Example> selectExamples(Dataset dataset) {
    return split == null ? dataset.validation() : dataset.split(split);
  }
}
