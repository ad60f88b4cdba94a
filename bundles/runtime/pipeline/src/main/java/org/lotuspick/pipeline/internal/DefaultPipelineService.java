package org.lotuspick.pipeline.internal;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.pipeline.PipelineConfig;
import org.lotuspick.pipeline.PipelineService;
import org.lotuspick.pipeline.PipelineStatus;
import org.lotuspick.prediction.DetectorFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/// Stops the pipeline when this bundle stops.
@Component
public final class DefaultPipelineService implements PipelineService {
  private final ModelLoader modelLoader;
  private final PluginRegistry registry;
  private final SourceFactory sourceFactory;
  private final DetectorFactory detectorFactory;
  private volatile @Nullable Pipeline pipeline;
  private volatile boolean deactivated;

  @Activate
  public DefaultPipelineService(
      @Reference ModelLoader modelLoader,
      @Reference PluginRegistry registry,
      @Reference SourceFactory sourceFactory,
      @Reference DetectorFactory detectorFactory) {
    this.modelLoader = modelLoader;
    this.registry = registry;
    this.sourceFactory = sourceFactory;
    this.detectorFactory = detectorFactory;
  }

  @Override
  public synchronized void start(PipelineConfig config, Path modelFile, Progress progress) {
    if (pipeline != null) {
      if (pipeline.isRunning()) {
        throw new BadInputException("the robot is already running; stop it with 'robot stop'");
      }
      pipeline.stop();
    }
    Function<Path, Detector> loader =
        file -> detectorFactory.open(modelLoader.loadModel(file), config.detectorSettings());
    pipeline = new Pipeline(config, modelFile, registry, sourceFactory, loader, progress);
  }

  @Override
  public PipelineStatus swapModelOrStrategy(
      @Nullable Path modelFile, @Nullable String strategyName) {
    requirePipeline().swapModelOrStrategy(modelFile, strategyName);
    return getStatus();
  }

  @Override
  public PipelineStatus getStatus() {
    return requirePipeline().getStatus();
  }

  @Override
  public PipelineStatus awaitCompletion() throws InterruptedException {
    Pipeline currentPipeline = requirePipeline();
    try {
      currentPipeline.awaitCompletion();
      if (deactivated || !currentPipeline.hasEndedNormally()) {
        throw new IllegalStateException("a pipeline stage crashed, or a required bundle stopped");
      }
    } finally {
      currentPipeline.stop();
    }
    return currentPipeline.getStatus();
  }

  @Override
  public PipelineStatus stop() {
    requirePipeline().stop();
    return getStatus();
  }

  @Deactivate
  void close() {
    deactivated = true;
    Optional.ofNullable(pipeline).ifPresent(Pipeline::stop);
  }

  private Pipeline requirePipeline() {
    return Optional.ofNullable(pipeline)
        .orElseThrow(() ->
            new BadInputException(
                "the robot has not been started in this process; 'attach robot status' queries another one"));
  }
}
