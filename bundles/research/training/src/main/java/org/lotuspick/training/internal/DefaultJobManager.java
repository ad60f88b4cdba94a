package org.lotuspick.training.internal;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.training.JobManager;
import org.lotuspick.training.TrainingJob;
import org.lotuspick.training.TrainingJobFactory;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/// Runs each job on a platform thread.
@Component(reference = @Reference(name = "trainer", service = TrainingJobFactory.class))
public final class DefaultJobManager implements JobManager {

  private final List<BackgroundJob> backgroundJobs = new CopyOnWriteArrayList<>();

  @Override
  public synchronized JobStatus startJob(TrainingJob job) {
    BackgroundJob backgroundJob =
        new BackgroundJob(backgroundJobs.size() + 1, (DefaultTrainingJob) job);
    backgroundJobs.add(backgroundJob);
    backgroundJob.thread.start();
    return backgroundJob.getStatus();
  }

  @Override
  public List<JobStatus> listJobs() {
    return backgroundJobs.stream().map(BackgroundJob::getStatus).toList();
  }

  @Override
  public boolean hasJob(String name) {
    return backgroundJobs.stream().anyMatch(backgroundJob -> backgroundJob.matchesName(name));
  }

  @Override
  public HotSwapResult swapRecipe(String name, List<String> settings) {
    return findJob(name).job.swapRecipe(settings);
  }

  @Override
  public JobStatus stopJob(String name) throws InterruptedException {
    BackgroundJob backgroundJob = findJob(name);
    backgroundJob.thread.interrupt();
    backgroundJob.thread.join();
    return backgroundJob.getStatus();
  }

  @Override
  public void awaitAllJobs() throws InterruptedException {
    for (BackgroundJob backgroundJob : backgroundJobs) {
      backgroundJob.thread.join();
    }
  }

  @Deactivate
  void stopAllJobs() throws InterruptedException {
    backgroundJobs.forEach(backgroundJob -> backgroundJob.thread.interrupt());
    awaitAllJobs();
  }

  private BackgroundJob findJob(String name) {
    List<String> ids = backgroundJobs.stream().map(job -> String.valueOf(job.id)).toList();
    return backgroundJobs.reversed().stream()
        .filter(backgroundJob -> backgroundJob.matchesName(name))
        .findFirst()
        .orElseThrow(() -> BadInputException.unknown("job", name, ids));
  }

  private static final class BackgroundJob implements Progress {
    private final int id;
    private final DefaultTrainingJob job;
    private final Thread thread;
    private volatile String state = "running";
    private volatile String lastMessage = "";

    BackgroundJob(int id, DefaultTrainingJob job) {
      this.id = id;
      this.job = job;
      // Without inherited thread locals, the thread retains no reference to the starting command.
      thread =
          Thread.ofPlatform()
              .name("lotus-job-" + id)
              .inheritInheritableThreadLocals(false)
              .unstarted(this::run);
    }

    boolean matchesName(String name) {
      return name.equals(String.valueOf(id)) || job.getDirectory().endsWith(name);
    }

    JobStatus getStatus() {
      TrainingState trainingState = job.getState();
      double loss =
          trainingState.imageCount() > 0 || trainingState.epochs().isEmpty()
              ? trainingState.computeMeanLoss()
              : trainingState.epochs().getLast().loss();
      return new JobStatus(
          id,
          state.equals("running") && job.isWaitingForPart() ? "waiting" : state,
          trainingState.epochs().size(),
          job.getEpochCount(),
          trainingState.stepCount(),
          loss,
          job.getDirectory().toString(),
          lastMessage);
    }

    @Override
    public void note(String message) {
      lastMessage = message;
    }

    @Override
    public void advance(String task, long completedCount, long totalCount, String detail) {}

    private void run() {
      try {
        job.run(this);
        state = "finished";
      } catch (InterruptedException _) {
        state = "stopped";
      } catch (RuntimeException | Error e) {
        lastMessage = ErrorMessages.formatLine(e);
        state = "failed";
      }
    }
  }
}
