package org.lotuspick.training.internal;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.runs.EpochMetrics;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.support.io.Output;
import org.lotuspick.training.FileLocks;

/// A run's output directory, locked against other runs while it is open.
final class RunDirectory implements AutoCloseable {

  private final Path directory;
  private final FileLocks.Lock lock;
  private final Set<RunRecord.RunEnvironment> environments = new LinkedHashSet<>();
  private final String initialWeightsPath;
  private final TrainingImages trainingImages;
  private TrainingOverlap validationOverlap = TrainingOverlap.UNKNOWN;

  private RunDirectory(
      Path directory,
      FileLocks.Lock lock,
      String initialWeightsPath,
      TrainingImages trainingImages) {
    this.directory = directory;
    this.lock = lock;
    this.initialWeightsPath = initialWeightsPath;
    this.trainingImages = trainingImages;
  }

  /// @param initialWeightsPath see [RunRecord#initialWeightsPath]
  static RunDirectory create(
      FileLocks locks, Path directory, String initialWeightsPath, TrainingImages images) {
    FileLocks.Lock lock = locks.lockDirectory(directory, "run");
    try {
      requireUnusedDirectory(directory);
      AtomicFile.write(
          directory.resolve(TrainingImages.FILE_NAME), out -> out.write(images.toBytes()));
      return new RunDirectory(directory, lock, initialWeightsPath, images);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  static RunDirectory reopen(FileLocks locks, Path directory) {
    for (String fileName : List.of(RunFiles.CHECKPOINT, RunFiles.RECORD)) {
      if (!Files.exists(directory.resolve(fileName))) {
        throw new BadInputException(directory + ": no run to resume; it has no " + fileName);
      }
    }
    FileLocks.Lock lock = locks.lockDirectory(directory, "run");
    try {
      RunRecord record = RunFiles.readRecord(directory).orElseThrow();
      TrainingImages images = readTrainingImages(directory.resolve(TrainingImages.FILE_NAME));
      RunDirectory runDirectory =
          new RunDirectory(directory, lock, record.initialWeightsPath(), images);
      runDirectory.environments.addAll(record.environments());
      return runDirectory;
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  static void requireUnusedDirectory(Path directory) {
    if (Stream.of(RunFiles.CHECKPOINT, RunFiles.BEST_MODEL, RunFiles.LAST_MODEL, RunFiles.METRICS)
        .map(directory::resolve)
        .anyMatch(Files::exists)) {
      throw new BadInputException(
          "%s already holds a run; resume it with 'train --resume %s', or choose another --out"
              .formatted(directory, directory));
    }
    Output.requireAbsent(directory.resolve(RunFiles.VALIDATION));
    // A run killed before its first checkpoint leaves a valid record. Other content is rejected.
    var _ = RunFiles.readRecord(directory);
  }

  /// Release 0.1.0 does not write `file`.
  private static TrainingImages readTrainingImages(Path file) {
    try {
      return Files.exists(file)
          ? TrainingImages.fromBytes(Files.readAllBytes(file))
          : TrainingImages.UNKNOWN;
    } catch (IllegalArgumentException e) {
      throw new BadInputException(file + ": " + e.getMessage(), e);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  /// Counts the validation images that are also training images, for the report.
  void measureOverlap(List<Example> validationExamples, Progress progress) {
    validationOverlap = TrainingOverlap.measure(trainingImages, validationExamples, progress);
  }

  /// Adds `environment` to the record that the next save writes.
  void addEnvironment(RunRecord.RunEnvironment environment) {
    environments.add(environment);
  }

  Path getPath() {
    return directory;
  }

  Path getBestModelPath() {
    return RunFiles.getBestModelPath(directory);
  }

  Checkpoint readCheckpoint() {
    return Checkpoint.read(directory.resolve(RunFiles.CHECKPOINT));
  }

  void saveCheckpoint(Checkpoint checkpoint) {
    RunFiles.writeRecord(
        directory, checkpoint.toRunRecord(initialWeightsPath, List.copyOf(environments)));
    checkpoint.write(directory.resolve(RunFiles.CHECKPOINT));
  }

  /// Writes the checkpoint last, so a run that is killed earlier repeats the epoch identically.
  ///
  /// @param errorAnalysis null if the epoch was not validated
  void saveEpoch(
      Checkpoint checkpoint,
      Model model,
      @Nullable ErrorAnalysis errorAnalysis,
      Progress progress) {
    Model modelToSave = model.withTrainingImages(trainingImages);
    ModelFile.writeModel(directory.resolve(RunFiles.LAST_MODEL), modelToSave);
    if (errorAnalysis != null && checkpoint.state().endsWithBestEpoch()) {
      ModelFile.writeModel(getBestModelPath(), modelToSave);
      EvaluationRecord.FILE.write(
          directory.resolve(RunFiles.VALIDATION),
          new EvaluationRecord(
              model.metadata().name(),
              checkpoint.runInputs().datasetPath(),
              Dataset.VALIDATION,
              "",
              ModelCostMetrics.of(getBestModelPath()),
              errorAnalysis,
              List.of(),
              validationOverlap));
    }
    try {
      AtomicFile.write(
          directory.resolve(RunFiles.METRICS), EpochMetrics.formatCsv(checkpoint.state().epochs()));
    } catch (BadInputException e) {
      // Windows denies this while a spreadsheet has the file open. Each epoch writes all rows.
      if (!(e.getCause() instanceof AccessDeniedException)) {
        throw e;
      }
      progress.note(
          "%s; this epoch's metrics are only in %s".formatted(e.getMessage(), RunFiles.RECORD));
    }
    saveCheckpoint(checkpoint);
  }

  @Override
  public void close() {
    lock.close();
  }
}
