package org.lotuspick.training;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/// Manages background training jobs. Each is stopped with a checkpoint before the engine or the
/// OSGi container shuts down.
@ProviderType
public interface JobManager {
  /// A snapshot of a job's progress.
  ///
  /// @param state `running`, `waiting`, `finished`, `stopped` or `failed`
  /// @param epoch the number of completed epochs
  /// @param loss the running mean of the current epoch, or else the mean of the previous one
  /// @param note the job's latest log message
  record JobStatus(
      int id,
      String state,
      int epoch,
      int epochs,
      long updates,
      double loss,
      String folder,
      String note) {}

  /// The result of a hot swap.
  ///
  /// @param update the number of optimizer steps before the swap
  /// @param carried the number of tensors whose weights, EMA and optimizer state were transferred
  /// @param fresh the module paths that are newly initialized
  /// @param dropped the module paths that were removed
  record HotSwapResult(long update, int carried, List<String> fresh, List<String> dropped) {}

  /// Runs a job of the [TrainingJobFactory] on its own thread.
  JobStatus startJob(TrainingJob job);

  List<JobStatus> listJobs();

  /// Whether `name` is a job's ID or the name of its run directory.
  boolean hasJob(String name);

  HotSwapResult swapRecipe(String name, List<String> settings);

  /// Returns once the job has saved its checkpoint.
  JobStatus stopJob(String name) throws InterruptedException;

  /// Blocks until every job has terminated.
  void awaitAllJobs() throws InterruptedException;
}
