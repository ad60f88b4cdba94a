package org.lotuspick.prediction.internal;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorFactory;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.InferencePhase;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Leases the engine that the settings select, for as long as a detector is open.
@Component
public final class DefaultDetectorFactory implements DetectorFactory {
  private final PluginRegistry registry;

  @Activate
  public DefaultDetectorFactory(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public Detector open(
      InferenceModel model, DetectorSettings settings, Consumer<InferencePhase> phaseListener) {
    String engineName = resolveEngineName(model, settings.backend());
    Function<Engine, Detector> detectorFactory =
        engine -> {
          EngineSession session = settings.backend().openSession(engine);
          try {
            return TiledDetector.wrapDetector(
                switch (model) {
                  case Model graphModel ->
                      new NetworkDetector(graphModel, session, settings, phaseListener);
                  case ExternalModel externalModel ->
                      new NetworkDetector(externalModel, session, settings, phaseListener);
                },
                settings.resolveTileSize(model.metadata()));
          } catch (RuntimeException | Error e) {
            session.close();
            throw e;
          }
        };
    return LeasedDetector.open(() ->
        registry
            .acquireLease(Engine.class, engineName)
            .open(detectorFactory, Detector::close, Options.none()));
  }

  @Override
  public BackendConfig resolveBackend(InferenceModel model, BackendConfig backend) {
    String engineName = resolveEngineName(model, backend);
    try (var lease = registry.acquireLease(Engine.class, engineName);
        EngineSession session = backend.openSession(lease.part())) {
      return new BackendConfig(engineName, backend.device(), session.getPrecision());
    }
  }

  private String resolveEngineName(InferenceModel model, BackendConfig backend) {
    if (!(model instanceof ExternalModel externalModel)) {
      return backend.resolveEngineName(registry, model.isQuantized());
    }
    String engineName = externalModel.engineName();
    if (!List.of(BackendConfig.AUTO_ENGINE, engineName).contains(backend.engine())) {
      throw new BadInputException(
          "%s runs only on the engine %s, not on %s"
              .formatted(externalModel.file(), engineName, backend.engine()));
    }
    return engineName;
  }
}
