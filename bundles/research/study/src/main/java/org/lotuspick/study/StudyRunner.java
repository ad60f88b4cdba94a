package org.lotuspick.study;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.osgi.annotation.versioning.ProviderType;

/// Runs studies. All validation is done before the first trial starts.
@ProviderType
public interface StudyRunner {
  /// The remaining work of a study.
  ///
  /// @param seconds the estimated duration of the remaining runs, sequentially on this machine
  record Estimate(int runs, int finished, long seconds) {}

  /// Validates a study and times an optimizer step of each variant. Writes no files.
  Estimate estimateStudy(
      Study study, StudyDirectory directory, TrialExecutor executor, Progress progress)
      throws InterruptedException;

  /// Runs the unfinished trials, and continues if one fails.
  ///
  /// @param observer called with the study directory after each trial
  void run(
      Study study,
      StudyDirectory directory,
      TrialExecutor executor,
      Progress progress,
      Consumer<Path> observer)
      throws InterruptedException;

  /// Runs `trial` to completion. A failure is written to its run directory instead of thrown.
  ///
  /// @param observer called with the run directory whenever its results change
  void runTrial(
      StudyDirectory directory,
      Study study,
      Trial trial,
      Progress progress,
      Consumer<Path> observer)
      throws InterruptedException;

  /// Returns the GPUs available to trials.
  List<Gpu> listGpus();
}
