package org.lotuspick.training;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.lotuspick.api.Progress;
import org.lotuspick.runs.EpochMetrics;
import org.osgi.annotation.versioning.ProviderType;

/// One training run, from its checkpoint to its last epoch.
@ProviderType
public interface TrainingJob {
  /// The output of a finished run.
  ///
  /// @param modelPath the path of `best.lotus`
  record TrainingResult(String modelPath, List<EpochMetrics> epochs) {}

  /// Passes the run directory to `epochListener` after each epoch, on the writer thread. Must be
  /// called before [#run].
  TrainingJob withEpochListener(Consumer<Path> epochListener);

  /// Trains all remaining epochs. An interrupt saves a checkpoint after the current optimizer step.
  TrainingResult run(Progress progress) throws InterruptedException;
}
