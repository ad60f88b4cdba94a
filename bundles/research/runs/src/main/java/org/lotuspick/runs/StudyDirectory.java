package org.lotuspick.runs;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.support.io.VersionedJsonFile;

/// The output directory of a study. Trial status is derived from its files alone, so it is
/// consistent across processes and machines.
public record StudyDirectory(Path path) {
  private static final String STUDY_FILE = "study.json";
  private static final String LATENCY_FILE = "timings.json";
  private static final VersionedJsonFile<Study> STUDY_FORMAT =
      new VersionedJsonFile<>("study", 1, Study.class);
  private static final VersionedJsonFile<LatencyResults> LATENCY_FORMAT =
      new VersionedJsonFile<>("timings", 1, LatencyResults.class);

  /// The latency of every finished trial, measured sequentially on one machine.
  ///
  /// @param latenciesMillis by [Trial#getId]
  public record LatencyResults(
      @JsonProperty("machine") EnvironmentInfo environment,
      @JsonProperty("milliseconds") Map<String, Double> latenciesMillis) {}

  public boolean containsStudy() {
    return Files.exists(path.resolve(STUDY_FILE));
  }

  public Study readStudy() {
    if (!containsStudy()) {
      throw new BadInputException(path + ": not a study directory; study.json is missing");
    }
    return STUDY_FORMAT.read(path.resolve(STUDY_FILE));
  }

  /// Returns the run directory of `trial`, which also contains its evaluation records.
  public Path resolveRunDirectory(Trial trial) {
    return path.resolve("runs").resolve(trial.getId());
  }

  /// Returns the directory of the evaluation records for one results file of `baseline`.
  public Path resolveBaselineDirectory(Study.ExternalBaseline baseline, int fileIndex) {
    return path.resolve("rivals")
        .resolve(FileNameSanitizer.sanitizeName(baseline.name()))
        .resolve("file-" + fileIndex);
  }

  /// Whether `trial` is trained and evaluated on every test set.
  public boolean isFinished(Study study, Trial trial) {
    return study.testSets().stream()
        .allMatch(testSet -> Files.exists(resolveEvaluationFile(trial, testSet)));
  }

  public List<Trial> listFinishedTrials(Study study) {
    return study.listTrials().stream().filter(trial -> isFinished(study, trial)).toList();
  }

  public Path resolveEvaluationFile(Trial trial, String testSet) {
    return EvaluationRecord.resolveFile(resolveRunDirectory(trial), testSet);
  }

  /// Returns the error message of the latest attempt of `trial`, if it failed.
  public Optional<String> readFailure(Trial trial) {
    try {
      return Optional.of(Files.readString(resolveFailureFile(trial)).strip());
    } catch (NoSuchFileException _) {
      return Optional.empty();
    } catch (IOException e) {
      throw BadInputException.of(resolveFailureFile(trial), e);
    }
  }

  public Optional<LatencyResults> readLatencies() {
    return LATENCY_FORMAT.readIfPresent(path.resolve(LATENCY_FILE));
  }

  /// Rejects a directory in which a study would overwrite unrelated results.
  public void requireNoOtherResults() {
    if (!containsStudy()
        && Stream.of("runs", "rivals", "report.html", "tables", "charts", "run.json")
            .anyMatch(name -> Files.exists(path.resolve(name)))) {
      throw new BadInputException(path + " holds other results; choose another --out");
    }
  }

  public void writeStudy(Study study) {
    STUDY_FORMAT.write(path.resolve(STUDY_FILE), study);
  }

  public void writeLatencies(LatencyResults latencies) {
    LATENCY_FORMAT.write(path.resolve(LATENCY_FILE), latencies);
  }

  public void writeFailure(Trial trial, String cause) {
    AtomicFile.write(resolveFailureFile(trial), cause + "\n");
  }

  public void deleteFailure(Trial trial) {
    deleteFile(resolveFailureFile(trial));
  }

  public void deleteLatencies() {
    deleteFile(path.resolve(LATENCY_FILE));
  }

  public void deleteEvaluation(Trial trial, String testSet) {
    deleteFile(resolveEvaluationFile(trial, testSet));
  }

  /// Creates the run directory of `trial` and returns the path for its subprocess output.
  public Path prepareLogFile(Trial trial) {
    try {
      return Files.createDirectories(resolveRunDirectory(trial)).resolve(RunFiles.LOG);
    } catch (IOException e) {
      throw BadInputException.of(resolveRunDirectory(trial), e);
    }
  }

  private Path resolveFailureFile(Trial trial) {
    return resolveRunDirectory(trial).resolve("failure.txt");
  }

  private static void deleteFile(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
