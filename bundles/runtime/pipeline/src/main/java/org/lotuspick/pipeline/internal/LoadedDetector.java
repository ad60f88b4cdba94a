package org.lotuspick.pipeline.internal;

import java.nio.file.Path;
import java.util.function.Function;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.localization.PickClasses;
import org.lotuspick.pipeline.PipelineConfig;

/// A detector that outputs masks, and the classes to pick.
record LoadedDetector(Path file, Detector detector, PickClasses pickClasses)
    implements AutoCloseable {
  /// Loads a model and runs one warm-up inference, so that an invalid model fails at load time.
  static LoadedDetector load(
      Path file, Function<Path, Detector> detectorLoader, PipelineConfig config) {
    Detector detector = detectorLoader.apply(file);
    try {
      if (!detector.hasMasks()) {
        throw new BadInputException(
            file + ": picking needs masks, but this model outputs only boxes");
      }
      PickClasses classes =
          PickClasses.resolve(detector.classNames(), config.fruitClasses(), config.stalkClass());
      detector.detect(Image.filled(320, 180, 128));
      return new LoadedDetector(file, detector, classes);
    } catch (RuntimeException | Error e) {
      detector.close();
      throw e;
    }
  }

  @Override
  public void close() {
    detector.close();
  }
}
