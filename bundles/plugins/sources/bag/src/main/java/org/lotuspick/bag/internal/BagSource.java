package org.lotuspick.bag.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.osgi.service.component.annotations.Component;

/// Opens a RealSense `.bag` recording as a frame stream.
@Component
@Part(name = "bag", summary = "A RealSense .bag recording")
public final class BagSource implements FrameSource {
  @Override
  public boolean accepts(String source) {
    return source.toLowerCase(Locale.ROOT).endsWith(".bag");
  }

  @Override
  public FrameStream open(String source, Options options) {
    Path file = Path.of(source);
    try {
      return new BagFrameStream(file, RosBagReader.open(file));
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
