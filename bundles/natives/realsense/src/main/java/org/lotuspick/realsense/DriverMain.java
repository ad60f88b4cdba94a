package org.lotuspick.realsense;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;

/// The child process: it writes framesets until an error occurs or its parent exits.
final class DriverMain {
  private DriverMain() {}

  public static void main(String[] arguments) throws IOException {
    Thread.ofPlatform().daemon().start(DriverMain::haltOnParentExit);
    try (var out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)))) {
      try {
        RealSenseCamera camera = new RealSenseCamera(StreamConfig.parse(arguments));
        while (true) {
          Optional<DriverMessage.Frameset> frameset = camera.waitForFrameset();
          if (frameset.isPresent()) {
            frameset.get().writeTo(out);
            out.flush();
          }
        }
      } catch (IOException e) {
        new DriverMessage.DriverError(
                String.valueOf(e.getMessage()), e instanceof UnsupportedPresetException)
            .writeTo(out);
      } catch (LinkageError e) {
        new DriverMessage.DriverError("librealsense cannot be loaded: " + e.getMessage())
            .writeTo(out);
      }
    }
  }

  private static void haltOnParentExit() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }
}
