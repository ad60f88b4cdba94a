package org.lotuspick.pipeline;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.Progress;
import org.osgi.annotation.versioning.ProviderType;

/// Manages the container's single pipeline.
@ProviderType
public interface PipelineService {
  /// Returns once the pipeline is running, even if its camera is not connected.
  ///
  /// @param progress receives error messages for as long as the pipeline runs
  void start(PipelineConfig config, Path modelFile, Progress progress);

  /// Replaces the model, the strategy or both between frames. If either fails, neither changes.
  PipelineStatus swapModelOrStrategy(@Nullable Path modelFile, @Nullable String strategyName);

  PipelineStatus getStatus();

  /// Waits for the end of the recording or for [#stop]. An interrupt stops the pipeline.
  PipelineStatus awaitCompletion() throws InterruptedException;

  PipelineStatus stop();
}
