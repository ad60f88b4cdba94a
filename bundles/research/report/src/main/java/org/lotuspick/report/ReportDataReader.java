package org.lotuspick.report;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.report.ReportData.RunResults;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;

/// Reads the output directory of a study, a run or an evaluation.
final class ReportDataReader {

  private ReportDataReader() {}

  static ReportData read(Path directory) {
    if (!Files.isDirectory(directory)) {
      throw new BadInputException(
          directory + (Files.exists(directory) ? ": not a directory" : ": no such directory"));
    }
    StudyDirectory studyDirectory = new StudyDirectory(directory);
    return studyDirectory.containsStudy()
        ? readStudy(studyDirectory)
        : readRunOrEvaluation(directory);
  }

  private static ReportData readRunOrEvaluation(Path directory) {
    RunRecord record = RunFiles.readRecord(directory).orElse(null);
    Map<String, EvaluationRecord> evaluations = new LinkedHashMap<>();
    RunFiles.readValidationRecord(directory)
        .ifPresent(validation -> evaluations.put(validation.split(), validation));
    EvaluationRecord.readAll(directory)
        .forEach(evaluation -> evaluations.put(evaluation.split(), evaluation));
    EvaluationRecord lastEvaluation =
        evaluations.values().stream().reduce((_, nextEvaluation) -> nextEvaluation).orElse(null);
    if (record == null && lastEvaluation == null) {
      throw new BadInputException(
          directory
              + ": contains no run, study or evaluation; pass the --out directory of train, study or eval");
    }
    String name =
        record == null
            ? shortenPath(requireNonNull(lastEvaluation).subject())
            : record.recipe().name();
    List<String> notices = new ArrayList<>();
    if (record != null && !record.hasFinished()) {
      notices.add(
          "%s of %s epochs are finished."
              .formatted(record.epochs().size(), record.plannedEpochCount()));
    } else if (lastEvaluation == null) {
      notices.add(
          "This run stored no evaluation. Add one with: eval %s --data PATH --out %s"
              .formatted(RunFiles.getBestModelPath(directory), directory));
    }
    var run =
        new RunResults(
            record,
            evaluations,
            lastEvaluation == null ? ModelCostMetrics.UNKNOWN : lastEvaluation.cost());
    String weightsDescription =
        record == null ? "not recorded" : shortenPath(record.initialWeightsPath());
    String datasetPath =
        record == null ? requireNonNull(lastEvaluation).datasetPath() : record.datasetPath();
    var variants = List.of(new VariantResults(name, false, weightsDescription, List.of(run)));
    return new ReportData(
        name, datasetPath, List.copyOf(evaluations.keySet()), variants, notices, null);
  }

  private static ReportData readStudy(StudyDirectory directory) {
    Study study = directory.readStudy();
    Optional<StudyDirectory.LatencyResults> latencies = directory.readLatencies();
    List<VariantResults> variantResults = new ArrayList<>();
    List<String> notices = new ArrayList<>();
    for (Study.Variant variant : study.variants()) {
      List<RunResults> runs = new ArrayList<>();
      for (int seed : study.seeds()) {
        Trial trial = new Trial(variant, seed);
        Double latencyMillis =
            latencies.map(results -> results.latenciesMillis().get(trial.getId())).orElse(null);
        Path runDirectory = directory.resolveRunDirectory(trial);
        runs.add(
            readRunResults(runDirectory, study, cost -> cost.withLatencyMillis(latencyMillis)));
        directory
            .readFailure(trial)
            .ifPresent(cause -> notices.add(trial.getDisplayName() + " failed: " + cause));
      }
      variantResults.add(
          new VariantResults(variant.name(), false, shortenPath(variant.weights()), runs));
    }
    for (Study.ExternalBaseline baseline : study.externalBaselines()) {
      List<RunResults> runs =
          IntStream.range(0, baseline.resultsFiles().size())
              .mapToObj(fileIndex -> directory.resolveBaselineDirectory(baseline, fileIndex))
              .map(path -> readRunResults(path, study, UnaryOperator.identity()))
              .toList();
      if (!runs.isEmpty()) {
        String weightsDescription = requireNonNullElse(baseline.weights(), "not stated");
        variantResults.add(new VariantResults(baseline.name(), true, weightsDescription, runs));
      }
    }
    int finishedCount = directory.listFinishedTrials(study).size();
    if (finishedCount < study.listTrials().size()) {
      notices.addFirst(
          "%s of %s runs are finished.".formatted(finishedCount, study.listTrials().size()));
    }
    var environment = latencies.map(StudyDirectory.LatencyResults::environment).orElse(null);
    return new ReportData(
        study.title(), study.datasetPath(), study.testSets(), variantResults, notices, environment);
  }

  private static RunResults readRunResults(
      Path directory, Study study, UnaryOperator<ModelCostMetrics> addLatency) {
    Map<String, EvaluationRecord> evaluations = new LinkedHashMap<>();
    for (String testSet : study.testSets()) {
      EvaluationRecord.FILE
          .readIfPresent(EvaluationRecord.resolveFile(directory, testSet))
          .ifPresent(evaluation -> evaluations.put(testSet, evaluation));
    }
    var cost =
        evaluations.values().stream().findFirst().map(EvaluationRecord::cost).map(addLatency);
    RunRecord record = RunFiles.readRecord(directory).orElse(null);
    return new RunResults(record, evaluations, cost.orElse(ModelCostMetrics.UNKNOWN));
  }

  /// Keeps the parent directory for `best.*` and `last.*`, since all runs use these file names.
  private static String shortenPath(String path) {
    Path file = Path.of(path);
    int segmentCount = String.valueOf(file.getFileName()).matches("(best|last)\\.\\w+") ? 2 : 1;
    return file.subpath(Math.max(0, file.getNameCount() - segmentCount), file.getNameCount())
        .toString();
  }
}
