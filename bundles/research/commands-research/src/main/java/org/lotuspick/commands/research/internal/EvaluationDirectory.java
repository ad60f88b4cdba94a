package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.report.ReportWriter;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.StudyDirectory;

/// The output directory of `eval --out`. Its report has one row, so it accepts the evaluations of
/// only one model or results file.
final class EvaluationDirectory {
  private final Path directory;
  private final String evaluatedFile;
  private final @Nullable String split;

  /// @param split null for the default split
  EvaluationDirectory(Path directory, Path evaluatedFile, @Nullable String split) {
    this.split = split;
    this.directory = directory;
    this.evaluatedFile = toAbsolutePathString(evaluatedFile);
    boolean isBestModel =
        toAbsolutePathString(RunFiles.getBestModelPath(directory)).equals(this.evaluatedFile);
    boolean hasOtherResults =
        RunFiles.readRecord(directory)
            .map(run -> !run.hasFinished() || !isBestModel)
            .orElseGet(() ->
                EvaluationRecord.readAll(directory).stream()
                    .anyMatch(evaluation -> !evaluation.subject().equals(this.evaluatedFile)));
    if (hasOtherResults || new StudyDirectory(directory).containsStudy()) {
      throw new BadInputException(
          "%s holds results that are not those of %s, or a run that is not finished; choose another --out"
              .formatted(directory, evaluatedFile));
    }
    ReportWriter.requireReplaceable(directory);
  }

  /// Rejects `dataset` if its evaluation would overwrite that of a different dataset.
  void requireReplaceable(Dataset dataset) {
    String splitName = getSplitName(dataset);
    EvaluationRecord.FILE
        .readIfPresent(EvaluationRecord.resolveFile(directory, splitName))
        .filter(storedEvaluation ->
            !storedEvaluation.datasetPath().equals(toAbsolutePathString(dataset.source())))
        .ifPresent(storedEvaluation -> {
          throw new BadInputException(
              "%s holds the scores on split '%s' of %s, not of %s; choose another --out"
                  .formatted(
                      directory, splitName, storedEvaluation.datasetPath(), dataset.source()));
        });
  }

  /// Stores an evaluation, replacing any earlier one on `split`, and writes the report.
  void writeEvaluation(
      Dataset dataset,
      ModelCostMetrics cost,
      ErrorAnalysis analysis,
      @Nullable TrainingOverlap overlap,
      Progress progress) {
    String splitName = getSplitName(dataset);
    String datasetPath = toAbsolutePathString(dataset.source());
    EvaluationRecord.FILE.write(
        EvaluationRecord.resolveFile(directory, splitName),
        new EvaluationRecord(
            evaluatedFile, datasetPath, splitName, "", cost, analysis, List.of(), overlap));
    progress.note("wrote " + ReportWriter.write(directory, directory).htmlFile());
  }

  private String getSplitName(Dataset dataset) {
    return split != null
        ? Dataset.splitName(split)
        : dataset.splits().size() == 1 ? Dataset.ALL : Dataset.VALIDATION;
  }

  private static String toAbsolutePathString(Path path) {
    return path.toAbsolutePath().normalize().toString();
  }
}
