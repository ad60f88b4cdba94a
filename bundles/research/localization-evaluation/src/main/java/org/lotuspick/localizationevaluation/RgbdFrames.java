package org.lotuspick.localizationevaluation;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.lotuspick.localization.SourceFactory;

/// Replays the frames of an RGB-D directory that belong to a dataset's examples.
final class RgbdFrames {
  private RgbdFrames() {}

  /// Calls `action` for each frame of `directory` whose image is that of one of the `examples`.
  static void forEachFrame(
      SourceFactory sourceFactory,
      Path directory,
      List<Example> examples,
      BiConsumer<Frame, Example> action)
      throws InterruptedException {
    Map<Path, Example> examplesByPath = new HashMap<>();
    examples.forEach(example -> examplesByPath.put(normalizePath(example.image()), example));
    try (Lease<FrameStream> frames =
        sourceFactory.openFrameStream(directory.toString(), Options.none())) {
      while (!frames.part().ended()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        Frame frame = frames.part().next(Duration.ZERO).orElseThrow();
        Example example = examplesByPath.get(normalizePath(Path.of(frame.name())));
        if (example != null) {
          action.accept(frame, example);
        }
      }
    }
  }

  static Path normalizePath(Path file) {
    return file.toAbsolutePath().normalize();
  }
}
