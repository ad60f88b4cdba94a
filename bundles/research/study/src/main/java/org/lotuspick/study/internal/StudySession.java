package org.lotuspick.study.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.engine.Device;
import org.lotuspick.data.DataConfig;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.localizationevaluation.DistanceBinMetrics;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.runs.EnvironmentInfo;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.StudyDirectory.LatencyResults;
import org.lotuspick.runs.Trial;
import org.lotuspick.study.StudyRunner.Estimate;
import org.lotuspick.study.TrialExecutor;
import org.lotuspick.training.TrainingData;

/// One invocation of a study, which is validated on construction.
final class StudySession {
  private final TrialRunner trialRunner;
  private final StudyDirectory directory;
  private final TrialExecutor executor;
  private final Progress progress;
  private final Study configuredStudy;
  private final Study study;

  /// By data configuration, so that variants with the same one load the dataset once.
  private final Map<Map<String, Object>, Dataset> datasetCache = new HashMap<>();

  StudySession(
      TrialRunner trialRunner,
      Study configuredStudy,
      StudyDirectory directory,
      TrialExecutor executor,
      Progress progress) {
    this.trialRunner = trialRunner;
    this.configuredStudy = configuredStudy;
    this.directory = directory;
    this.executor = executor;
    this.progress = progress;
    directory.requireNoOtherResults();
    study =
        configuredStudy.testSets().isEmpty()
            ? configuredStudy.withTestSets(listDefaultTestSets(getBaselineDataset()))
            : configuredStudy;
    study.variants().forEach(this::validateTestSets);
    study.testSets().forEach(this::requireSameTestImages);
    study.listTrials().forEach(this::requireMatchingRun);
  }

  /// Runs the unfinished trials. The caller holds the directory's lock.
  void run(Consumer<Path> observer) throws InterruptedException {
    Estimate estimate = estimateRemainingWork();
    Map<Path, EvaluationRecord> baselineEvaluations = evaluateExternalBaselines();
    study.listTrials().forEach(this::deleteStaleEvaluations);
    directory.writeStudy(study);
    study.listTrials().forEach(directory::deleteFailure);
    baselineEvaluations.forEach(EvaluationRecord.FILE::write);
    progress.note(describeEstimate(estimate));
    List<Trial> pendingTrials =
        study.listTrials().stream().filter(trial -> !directory.isFinished(study, trial)).toList();
    if (!pendingTrials.isEmpty()) {
      directory.deleteLatencies();
      Consumer<Trial> onTrialEnded =
          trial -> {
            progress.note(trial.getDisplayName() + ": " + resolveTrialStatus(trial));
            observer.accept(directory.path());
          };
      executor.run(directory, study, pendingTrials, onTrialEnded);
    }
    measureLatencies();
  }

  Estimate estimateRemainingWork() throws InterruptedException {
    // A cluster's submit host may have no GPU.
    Device device =
        executor.parallelism() == 0 && study.device().requiresGpu() ? Device.AUTO : study.device();
    Map<Study.Variant, Duration> durationByVariant = new HashMap<>();
    double remainingSeconds = 0;
    for (Trial trial : study.listTrials()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      double remainingFraction =
          RunFiles.readRecord(directory.resolveRunDirectory(trial))
              .map(run -> 1 - (double) run.epochs().size() / run.plannedEpochCount())
              .orElse(1.0);
      if (remainingFraction > 0) {
        progress.advance("estimating", durationByVariant.size(), study.variants().size(), "");
        Duration duration =
            durationByVariant.computeIfAbsent(
                trial.variant(), _ -> trialRunner.estimateDuration(study, trial, device));
        remainingSeconds += remainingFraction * duration.toMillis() / 1000;
      }
    }
    progress.advance("estimating", 1, 1, "");
    int finishedCount = directory.listFinishedTrials(study).size();
    return new Estimate(study.listTrials().size(), finishedCount, Math.round(remainingSeconds));
  }

  private Dataset getDataset(Study.Variant variant) {
    return datasetCache.computeIfAbsent(
        DataConfig.of(variant.recipe().values()).properties(),
        _ -> trialRunner.loadDataset(configuredStudy, variant, progress));
  }

  private Dataset getBaselineDataset() {
    return getDataset(configuredStudy.variants().getFirst());
  }

  private void validateTestSets(Study.Variant variant) {
    for (String testSet : study.testSets()) {
      List<Example> examples = getDataset(variant).split(testSet);
      if (examples.stream().allMatch(example -> example.labels().isEmpty())) {
        throw new BadInputException(
            "%s: no image of '%s' has a label".formatted(study.datasetPath(), testSet));
      }
      if (!study.distanceBinEdges().isEmpty()) {
        DistanceBinMetrics.requireDepthImages(examples);
      }
    }
  }

  /// Variants are comparable only if they are evaluated on the same images.
  private void requireSameTestImages(String testSet) {
    Study.Variant baseline = study.variants().getFirst();
    for (Study.Variant variant : study.variants()) {
      if (!getImagePaths(variant, testSet).equals(getImagePaths(baseline, testSet))) {
        throw new BadInputException(
            ("'%s' and '%s' would be scored on different images of '%s'; give all variants the same"
                    + " data.seed, data.validation, data.test and data.group, and run a study for each split")
                .formatted(baseline.name(), variant.name(), testSet));
      }
    }
  }

  private Set<Path> getImagePaths(Study.Variant variant, String testSet) {
    return Set.copyOf(getDataset(variant).split(testSet).stream().map(Example::image).toList());
  }

  private void requireMatchingRun(Trial trial) {
    Path runDirectory = directory.resolveRunDirectory(trial);
    Optional<String> mismatch =
        RunFiles.readRecord(runDirectory)
            .flatMap(run -> findMismatch(run, trial, getDataset(trial.variant())));
    if (mismatch.isPresent()) {
      throw new BadInputException(
          "%s was trained with %s; choose another --out or another name for '%s', or delete that directory"
              .formatted(runDirectory, mismatch.get(), trial.variant().name()));
    }
  }

  /// Not cached, since a results or model file may have changed.
  private Map<Path, EvaluationRecord> evaluateExternalBaselines() throws InterruptedException {
    Dataset dataset = getBaselineDataset();
    Map<Path, EvaluationRecord> evaluations = new LinkedHashMap<>();
    for (Study.ExternalBaseline baseline : study.externalBaselines()) {
      if (baseline.resultsFiles().isEmpty()) {
        progress.note(
            "%s has no row until you add --rival '%s=RESULTS.json'"
                .formatted(baseline.name(), baseline.name()));
      }
      for (int fileIndex = 0; fileIndex < baseline.resultsFiles().size(); fileIndex++) {
        String pathPattern = baseline.resultsFiles().get(fileIndex);
        boolean isModel = trialRunner.isModelFile(Path.of(pathPattern));
        if (!isModel && study.testSets().size() > 1 && !pathPattern.contains("{test}")) {
          throw new BadInputException(
              "%s: the study has the test sets %s; put {test} in the path, or choose one with --test-sets"
                  .formatted(pathPattern, String.join(", ", study.testSets())));
        }
        for (String testSet : study.testSets()) {
          Path file = Path.of(pathPattern.replace("{test}", testSet));
          Path recordFile =
              EvaluationRecord.resolveFile(
                  directory.resolveBaselineDirectory(baseline, fileIndex), testSet);
          if (isModel) {
            evaluations.put(
                recordFile,
                trialRunner.evaluateBaselineModel(
                    study, baseline, file, dataset, testSet, progress));
            continue;
          }
          Evaluator evaluator = new Evaluator(dataset.classes(), dataset.split(testSet), null);
          ErrorAnalysis analysis = evaluator.analyzeResultErrors(file, dataset.ids());
          evaluations.put(
              recordFile,
              new EvaluationRecord(
                  baseline.name(),
                  study.datasetPath(),
                  testSet,
                  "",
                  baseline.cost(),
                  analysis,
                  List.of(),
                  null));
        }
      }
    }
    return evaluations;
  }

  private void deleteStaleEvaluations(Trial trial) {
    for (String testSet : study.testSets()) {
      Path file = directory.resolveEvaluationFile(trial, testSet);
      if (Files.exists(file)) {
        String fingerprint =
            TrialRunner.computeFingerprint(study, getDataset(trial.variant()), testSet);
        if (!EvaluationRecord.FILE.read(file).fingerprint().equals(fingerprint)) {
          directory.deleteEvaluation(trial, testSet);
        }
      }
    }
  }

  /// Records the failure of a killed process, which cannot record it itself.
  private String resolveTrialStatus(Trial trial) {
    if (directory.isFinished(study, trial)) {
      return "finished";
    }
    if (directory.readFailure(trial).isEmpty()) {
      directory.writeFailure(
          trial, "its process terminated prematurely; see " + directory.prepareLogFile(trial));
    }
    return "failed: " + directory.readFailure(trial).orElseThrow();
  }

  private void measureLatencies() throws InterruptedException {
    List<Trial> finishedTrials = directory.listFinishedTrials(study);
    Map<String, Double> storedMillis =
        directory.readLatencies().map(LatencyResults::latenciesMillis).orElse(Map.of());
    if (finishedTrials.stream().map(Trial::getId).allMatch(storedMillis::containsKey)) {
      return;
    }
    // Discarded warm-up: the first model's latency would otherwise include JIT compilation.
    var _ = measureLatencyMillis(finishedTrials.getLast());
    Map<String, Double> latenciesMillis = new LinkedHashMap<>();
    for (Trial trial : finishedTrials) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      latenciesMillis.put(trial.getId(), measureLatencyMillis(trial));
      progress.advance("timing", latenciesMillis.size(), finishedTrials.size(), "");
    }
    directory.writeLatencies(new LatencyResults(EnvironmentInfo.detect(), latenciesMillis));
  }

  private double measureLatencyMillis(Trial trial) {
    List<Example> examples = getBaselineDataset().split(study.testSets().getFirst());
    return trialRunner.measureLatencyMillis(study, directory.resolveRunDirectory(trial), examples);
  }

  /// Describes how a stored `run` differs from `trial`, so that a report never mixes
  /// configurations.
  private static Optional<String> findMismatch(RunRecord run, Trial trial, Dataset dataset) {
    // A run stores a resolved data section, whose effect is covered by the data fingerprint.
    Recipe storedRecipe = run.recipe().withValue(DataConfig.KEY, null);
    Recipe currentRecipe = trial.createRecipe().withValue(DataConfig.KEY, null);
    if (!storedRecipe.values().equals(currentRecipe.values())
        || !listAugmentationKeys(storedRecipe).equals(listAugmentationKeys(currentRecipe))) {
      return Optional.of("another recipe");
    }
    if (!trial.variant().weights().equals(run.initialWeightsPath())) {
      return Optional.of("other starting weights (%s)".formatted(run.initialWeightsPath()));
    }
    return TrainingData.of(dataset, run.classes()).computeFingerprint().equals(run.fingerprint())
        ? Optional.empty()
        : Optional.of("different images or labels");
  }

  /// `augment` is the only recipe section whose key order is significant.
  private static List<String> listAugmentationKeys(Recipe recipe) {
    return recipe.toOptions().section("augment").keys();
  }

  private static List<String> listDefaultTestSets(Dataset dataset) {
    List<String> names =
        dataset.splits().keySet().stream().filter(name -> !name.equals(Dataset.TRAINING)).toList();
    return names.isEmpty() ? List.of(Dataset.ALL) : names;
  }

  private static String describeEstimate(Estimate estimate) {
    Duration duration = Duration.ofMinutes(Math.ceilDiv(estimate.seconds(), 60));
    int remainingCount = estimate.runs() - estimate.finished();
    return remainingCount == 0
        ? "all %s runs are finished".formatted(estimate.runs())
        : "%s of %s runs remaining: about %s h %s min of training on this machine"
            .formatted(
                remainingCount, estimate.runs(), duration.toHours(), duration.toMinutesPart());
  }
}
