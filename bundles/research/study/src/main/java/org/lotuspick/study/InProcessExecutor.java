package org.lotuspick.study;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.lotuspick.api.Progress;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;

/// Runs trials sequentially on the calling thread.
///
/// @param observer see [StudyRunner#runTrial]
public record InProcessExecutor(StudyRunner studyRunner, Progress progress, Consumer<Path> observer)
    implements TrialExecutor {
  @Override
  public int parallelism() {
    return 1;
  }

  @Override
  public void run(
      StudyDirectory studyDirectory, Study study, List<Trial> trials, Consumer<Trial> onTrialEnded)
      throws InterruptedException {
    for (Trial trial : trials) {
      progress.note(trial.getDisplayName() + ": in " + studyDirectory.resolveRunDirectory(trial));
      studyRunner.runTrial(studyDirectory, study, trial, progress, observer);
      onTrialEnded.accept(trial);
    }
  }
}
