package org.lotuspick.study.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.lotuspick.study.StudyRunner;
import org.lotuspick.study.TrialExecutor;
import org.lotuspick.training.FileLocks;
import org.lotuspick.training.TrainingJobFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Runs each study in a [StudySession].
@Component
public final class DefaultStudyRunner implements StudyRunner {

  private final TrialRunner trialRunner;
  private final TrainingJobFactory jobFactory;
  private final FileLocks locks;

  @Activate
  public DefaultStudyRunner(
      @Reference TrialRunner trialRunner,
      @Reference TrainingJobFactory jobFactory,
      @Reference FileLocks locks) {
    this.jobFactory = jobFactory;

    this.trialRunner = trialRunner;
    this.locks = locks;
  }

  @Override
  public Estimate estimateStudy(
      Study study, StudyDirectory directory, TrialExecutor executor, Progress progress)
      throws InterruptedException {
    return new StudySession(trialRunner, study, directory, executor, progress)
        .estimateRemainingWork();
  }

  @Override
  public void run(
      Study study,
      StudyDirectory directory,
      TrialExecutor executor,
      Progress progress,
      Consumer<Path> observer)
      throws InterruptedException {
    StudySession session = new StudySession(trialRunner, study, directory, executor, progress);
    try (FileLocks.Lock _ = locks.lockDirectory(directory.path(), "study")) {
      session.run(observer);
    }
  }

  @Override
  public void runTrial(
      StudyDirectory directory,
      Study study,
      Trial trial,
      Progress progress,
      Consumer<Path> observer)
      throws InterruptedException {
    trialRunner.run(directory, study, trial, progress, observer);
  }

  @Override
  public List<Gpu> listGpus() {
    return jobFactory.listGpus();
  }
}
