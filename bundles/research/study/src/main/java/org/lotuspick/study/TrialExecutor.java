package org.lotuspick.study;

import java.util.List;
import java.util.function.Consumer;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;

/// Executes trials in this process, in subprocesses or on a cluster.
public interface TrialExecutor {
  /// The number of concurrent trials; 0 if an external scheduler determines it.
  int parallelism();

  /// Blocks until every trial has finished or failed.
  ///
  /// @param onTrialEnded called for each trial, on the calling thread
  void run(
      StudyDirectory studyDirectory, Study study, List<Trial> trials, Consumer<Trial> onTrialEnded)
      throws InterruptedException;
}
