package org.lotuspick.it;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.lotuspick.realsense.DriverMessage;

/// Mocks the librealsense process: streams one image at a constant depth of 60 cm, as fast as it is
/// read. The camera is disconnected while the file `unplugged` exists.
public final class MockCameraDriver {
  private MockCameraDriver() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    int imageSize = SyntheticData.IMAGE_SIZE;
    float[] intrinsics = {60, 60, imageSize / 2f, imageSize / 2f, 0, 0, 0, 0, 0};
    ByteBuffer depthBuffer =
        ByteBuffer.allocate(2 * imageSize * imageSize).order(ByteOrder.nativeOrder());
    while (depthBuffer.hasRemaining()) {
      depthBuffer.putShort((short) 600);
    }
    DriverMessage.StreamFrame colorFrame =
        new DriverMessage.StreamFrame(
            imageSize, imageSize, 0, intrinsics, Files.readAllBytes(Path.of("sample.rgb")));
    DriverMessage.StreamFrame depthFrame =
        new DriverMessage.StreamFrame(imageSize, imageSize, 0, intrinsics, depthBuffer.array());
    float[] identityExtrinsics = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};

    DataOutputStream stdout = new DataOutputStream(new BufferedOutputStream(System.out));
    while (!System.out.checkError() && !Files.exists(Path.of("unplugged"))) {
      new DriverMessage.Frameset(
              (double) System.currentTimeMillis(),
              colorFrame,
              depthFrame,
              identityExtrinsics,
              0.001f)
          .writeTo(stdout);
      stdout.flush();
      Thread.sleep(2);
    }
    new DriverMessage.DriverError("no camera is connected").writeTo(stdout);
    stdout.flush();
  }
}
