package org.lotuspick.runs;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.evaluation.DistanceBin;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.evaluation.ModelCostMetrics;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.support.io.Directories;
import org.lotuspick.support.io.VersionedJsonFile;

/// The evaluation of one model or results file on one split, as stored for reports.
///
/// @param subject the path of the model or results file, or the name of a study's row
/// @param fingerprint identifies the images and settings of the evaluation; may be empty
/// @param distanceBins empty unless requested
/// @param trainingOverlap null for a results file, and in format version 1
public record EvaluationRecord(
    String subject,
    @JsonProperty("data") String datasetPath,
    String split,
    @JsonProperty("basis") String fingerprint,
    @JsonProperty("footprint") ModelCostMetrics cost,
    @JsonProperty("review") ErrorAnalysis errorAnalysis,
    @JsonProperty("distances") List<DistanceBin> distanceBins,
    @Nullable TrainingOverlap trainingOverlap) {
  public static final VersionedJsonFile<EvaluationRecord> FILE =
      new VersionedJsonFile<>("evaluation", 2, EvaluationRecord.class);

  /// The subdirectory of a run, an external baseline or `eval --out` that contains the records.
  private static final String DIRECTORY_NAME = "evaluations";

  /// Reads all evaluation records under `directory`.
  public static List<EvaluationRecord> readAll(Path directory) {
    return Directories.listEntries(directory.resolve(DIRECTORY_NAME)).stream()
        .filter(file -> file.toString().endsWith(".json"))
        .map(FILE::read)
        .toList();
  }

  /// Returns the path of the record for `split` under `directory`.
  public static Path resolveFile(Path directory, String split) {
    return directory
        .resolve(DIRECTORY_NAME)
        .resolve(FileNameSanitizer.sanitizeName(split) + ".json");
  }
}
