package org.lotuspick.prediction;

import java.util.function.Consumer;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.model.InferenceModel;
import org.osgi.annotation.versioning.ProviderType;

/// Creates detectors from models.
@ProviderType
public interface DetectorFactory {

  default Detector open(InferenceModel model, DetectorSettings settings) {
    return open(model, settings, _ -> {});
  }

  /// Opens a detector that calls `phaseListener` after each inference phase.
  Detector open(
      InferenceModel model, DetectorSettings settings, Consumer<InferencePhase> phaseListener);

  /// Resolves the `auto` engine and precision of `backend` for `model` on this machine.
  BackendConfig resolveBackend(InferenceModel model, BackendConfig backend);
}
