package org.lotuspick.training;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.osgi.annotation.versioning.ProviderType;

/// Creates jobs for new and resumed runs. Invalid input is rejected before the first step.
@ProviderType
public interface TrainingJobFactory {
  /// Prepares a new run.

  TrainingJob createJob(TrainingRequest request, Path outputDirectory, Progress progress);

  /// Validates the arguments as [#createJob] does, and times one optimizer step. Writes no files.
  ///
  /// @return the estimated duration of the whole run
  Duration estimateDuration(TrainingRequest request);

  /// Times training steps. Writes no files.
  ///
  /// @param durationSeconds the duration of each measurement
  TrainingBenchmark runBenchmark(
      TrainingRequest request, double durationSeconds, Progress progress);

  /// Runs one optimizer step on each of `batches`, and returns `network` with its new values.
  ///
  /// @param hyperparameters the inputs of [OptimizerIoNames]
  TrainableModel runSteps(
      TrainableModel network, List<List<Sample>> batches, Map<String, HostTensor> hyperparameters);

  /// The GPUs that runs can use.
  List<Gpu> listGpus();

  /// Creates a job that resumes the run in `runPath` from its checkpoint.
  ///
  /// @param datasetPathOverride the dataset's new path; null to use the stored path
  TrainingJob restoreJob(
      Path runPath, @Nullable Path datasetPathOverride, Device device, Progress progress);
}
