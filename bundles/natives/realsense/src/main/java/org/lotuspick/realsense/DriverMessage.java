package org.lotuspick.realsense;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/// A message from the driver process to its parent.
public sealed interface DriverMessage {
  /// A magic number starts each message, so that stray output is detected, never read as pixels.
  int ERROR_MAGIC = 0x4c524c30;

  int FRAMESET_MAGIC = ERROR_MAGIC + 1;

  /// An error with a user-facing `reason`. The process exits after sending it.
  ///
  /// @param isInvalidOption whether the cause is an option's value, so that no retry can succeed
  record DriverError(String reason, boolean isInvalidOption) implements DriverMessage {
    public DriverError(String reason) {
      this(reason, false);
    }

    @Override
    public void writeTo(DataOutputStream out) throws IOException {
      out.writeInt(ERROR_MAGIC);
      out.writeUTF(reason);
      out.writeBoolean(isInvalidOption);
    }
  }

  /// A synchronized pair of color and depth frames.
  ///
  /// @param timestampMillis the capture time in Unix milliseconds, on the host clock
  /// @param extrinsics depth to color: a column-major rotation matrix, then a translation
  /// @param depthUnit meters per raw depth value
  record Frameset(
      double timestampMillis,
      StreamFrame color,
      StreamFrame depth,
      float[] extrinsics,
      float depthUnit)
      implements DriverMessage {
    @Override
    public void writeTo(DataOutputStream out) throws IOException {
      out.writeInt(FRAMESET_MAGIC);
      out.writeDouble(timestampMillis);
      color.writeTo(out);
      depth.writeTo(out);
      writeFloats(out, extrinsics);
      out.writeFloat(depthUnit);
    }
  }

  /// One frame of the color or depth stream.
  ///
  /// @param distortionModel the ordinal of librealsense's distortion model
  /// @param intrinsics fx, fy, cx, cy and five distortion coefficients
  /// @param pixels RGB8, or Z16 in native byte order, without row padding
  record StreamFrame(
      int width, int height, int distortionModel, float[] intrinsics, byte[] pixels) {
    private static final int MAX_PIXEL_BYTES = 64 << 20;

    private void writeTo(DataOutputStream out) throws IOException {
      out.writeInt(width);
      out.writeInt(height);
      out.writeInt(distortionModel);
      writeFloats(out, intrinsics);
      out.writeInt(pixels.length);
      out.write(pixels);
    }

    private static StreamFrame read(DataInputStream in) throws IOException {
      StreamFrame frame =
          new StreamFrame(
              in.readInt(),
              in.readInt(),
              in.readInt(),
              readFloats(in, 9),
              new byte[Math.clamp(in.readInt(), 0, MAX_PIXEL_BYTES)]);
      in.readFully(frame.pixels);
      return frame;
    }
  }

  void writeTo(DataOutputStream out) throws IOException;

  /// Blocks until the next message is read.
  ///
  /// @throws IOException if the process has exited or wrote an invalid magic number
  static DriverMessage read(DataInputStream in) throws IOException {
    return switch (in.readInt()) {
      case ERROR_MAGIC -> new DriverError(in.readUTF(), in.readBoolean());
      case FRAMESET_MAGIC ->
          new Frameset(
              in.readDouble(),
              StreamFrame.read(in),
              StreamFrame.read(in),
              readFloats(in, 12),
              in.readFloat());
      default -> throw new IOException("invalid magic number in a driver message");
    };
  }

  private static void writeFloats(DataOutputStream out, float[] values) throws IOException {
    for (float value : values) {
      out.writeFloat(value);
    }
  }

  private static float[] readFloats(DataInputStream in, int floatCount) throws IOException {
    float[] values = new float[floatCount];
    for (int i = 0; i < floatCount; i++) {
      values[i] = in.readFloat();
    }
    return values;
  }
}
