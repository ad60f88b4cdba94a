package org.lotuspick.runs;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.lotuspick.support.io.VersionedJsonFile;

/// The files of a run directory.
public final class RunFiles {
  public static final String CHECKPOINT = "checkpoint.zip";
  public static final String BEST_MODEL = "best.lotus";
  public static final String LAST_MODEL = "last.lotus";
  public static final String METRICS = "metrics.csv";
  public static final String LOG = "log.txt";
  public static final String RECORD = "run.json";
  public static final String VALIDATION = "validation.json";

  private static final VersionedJsonFile<RunRecord> RECORD_FORMAT =
      new VersionedJsonFile<>("run", 1, RunRecord.class);

  private RunFiles() {}

  /// Whether `directory` contains a checkpoint.
  public static boolean isResumable(Path directory) {
    return Files.exists(directory.resolve(CHECKPOINT));
  }

  /// The model file of a run's best epoch.
  public static Path getBestModelPath(Path directory) {
    return directory.resolve(BEST_MODEL);
  }

  /// Empty if `directory` contains no run.
  public static Optional<RunRecord> readRecord(Path directory) {
    return RECORD_FORMAT.readIfPresent(directory.resolve(RECORD));
  }

  public static void writeRecord(Path directory, RunRecord record) {
    RECORD_FORMAT.write(directory.resolve(RECORD), record);
  }

  /// The evaluation of the best epoch; empty before the first validation.
  public static Optional<EvaluationRecord> readValidationRecord(Path directory) {
    return EvaluationRecord.FILE.readIfPresent(directory.resolve(VALIDATION));
  }
}
