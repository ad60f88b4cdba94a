package org.lotuspick.examples;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Image;
import org.osgi.service.component.annotations.Component;

/// Saves each frame's color image as a numbered PPM file.
@Component
@Part(name = "example", summary = "Color frames as PPM files")
public final class RecorderExample implements FrameRecorder {
  @Override
  public Recording start(Path destination) {
    if (Files.exists(destination)) {
      throw new BadInputException(destination + " already exists");
    }
    return new Recording() {
      private int frameCount;

      @Override
      public void add(Frame frame) {
        Image image = frame.colour();
        AtomicFile.write(
            destination.resolve(frameCount++ + ".ppm"),
            out -> {
              out.write(
                  "P6 %s %s 255\n"
                      .formatted(image.width(), image.height())
                      .getBytes(StandardCharsets.US_ASCII));
              out.write(image.rgb());
            });
      }

      @Override
      public void close() {}
    };
  }
}
