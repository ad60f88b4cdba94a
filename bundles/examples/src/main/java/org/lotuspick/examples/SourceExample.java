package org.lotuspick.examples;

import java.time.Duration;
import java.util.Optional;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Use it with `predict NAME`.
@Component
@Part(name = "example", summary = "Ten gray images")
public final class SourceExample implements FrameSource {
  @Override
  public boolean accepts(String source) {
    return source.equals("example");
  }

  @Override
  public FrameStream open(String source, Options options) {
    return new FrameStream() {
      private int frameCount;

      @Override
      public boolean live() {
        return false;
      }

      @Override
      public Optional<Frame> next(Duration timeout) {
        return ended()
            ? Optional.empty()
            : Optional.of(Frame.of(source + "-" + frameCount++, Image.filled(640, 480, 128)));
      }

      @Override
      public boolean ended() {
        return frameCount == 10;
      }

      @Override
      public void close() {}
    };
  }
}
