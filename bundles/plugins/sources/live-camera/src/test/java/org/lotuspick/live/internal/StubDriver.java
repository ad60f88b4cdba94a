package org.lotuspick.live.internal;

import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lotuspick.realsense.DriverMessage;

/// A stub of the driver process. A file contains the camera state: `on`, `once` (one frame, then
/// idle), `crash`, `preset` (an invalid option), or an error message.
public final class StubDriver {
  private StubDriver() {}

  public static void main(String[] arguments) throws Exception {
    DataOutputStream out = new DataOutputStream(System.out);
    while (!System.out.checkError()) {
      String state = Files.readString(Path.of(arguments[0]));
      switch (state) {
        case "on" -> createFrameset().writeTo(out);
        case "once" -> {
          createFrameset().writeTo(out);
          out.flush();
          System.in.read();
        }
        case "crash" -> {
          System.err.println("usb transfer failed");
          System.out.println("# A fatal error has been detected");
          Runtime.getRuntime().halt(134);
        }
        case "preset" -> new DriverMessage.DriverError("unsupported preset", true).writeTo(out);
        default -> new DriverMessage.DriverError(state).writeTo(out);
      }
      Thread.sleep(20);
    }
  }

  /// The depth camera is rotated by 90 degrees about z and translated by 15 mm along x.
  private static DriverMessage.Frameset createFrameset() {
    byte[] depthBytes =
        ByteBuffer.allocate(2).order(ByteOrder.nativeOrder()).putShort((short) 40000).array();
    return new DriverMessage.Frameset(
        (double) System.currentTimeMillis(),
        new DriverMessage.StreamFrame(
            2,
            1,
            2,
            new float[] {615, 616, 1, 0.5f, 0.25f, 0, 0, 0, 0},
            new byte[] {1, 2, 3, 4, 5, 6}),
        new DriverMessage.StreamFrame(
            1, 1, 4, new float[] {385, 385, 0, 0, 0, 0, 0, 0, 0}, depthBytes),
        new float[] {0, 1, 0, -1, 0, 0, 0, 0, 1, 0.015f, 0, 0},
        0.0001f);
  }
}
