package org.lotuspick.bag.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.vision.Image;

/// A `sensor_msgs/Image`, not yet decoded.
///
/// @param receiveTime on the recording host's clock, which both sensors share
/// @param rowStride in bytes
/// @param depthUnit meters per raw depth value, which newer recorders append; otherwise 0
record RawImage(
    Duration receiveTime,
    Instant captureTime,
    int width,
    int height,
    String encoding,
    int rowStride,
    ByteBuffer pixelBuffer,
    float depthUnit) {
  static RawImage of(RosBagReader.Message message) throws IOException {
    RosMessageReader reader = message.reader();
    Instant captureTime = reader.readHeaderTimestamp();
    int height = reader.readInt32();
    int width = reader.readInt32();
    String encoding = reader.readString();
    ByteOrder byteOrder = reader.readInt8() == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
    int rowStride = reader.readInt32();
    ByteBuffer pixelBuffer = reader.readByteArray().order(byteOrder);
    float depthUnit = reader.hasRemaining() ? reader.readFloat32() : 0;
    return new RawImage(
        message.receiveTime(),
        captureTime,
        width,
        height,
        encoding,
        rowStride,
        pixelBuffer,
        depthUnit);
  }

  Duration getTimeDifference(RawImage other) {
    return receiveTime.minus(other.receiveTime).abs();
  }

  boolean isCloserTo(RawImage firstImage, RawImage secondImage) {
    return getTimeDifference(firstImage).compareTo(getTimeDifference(secondImage)) < 0;
  }

  Image decodeColor() throws IOException {
    return switch (encoding) {
      case "rgb8", "bgr8" -> decodeRgb(3);
      case "rgba8", "bgra8" -> decodeRgb(4);
      case "YUYV" -> decodeYuv422(0);
      // librealsense records UYVY under ROS's name for it.
      case "yuv422", "UYVY" -> decodeYuv422(1);
      default ->
          throw new FileFormatException(
              "color is recorded as '%s'; record RGB8, BGR8, RGBA8, BGRA8, YUYV or UYVY"
                  .formatted(encoding));
    };
  }

  /// Limited-range BT.601, in which two pixels share their U and V.
  ///
  /// @param lumaOffset the index of Y within a pixel's two bytes
  private Image decodeYuv422(int lumaOffset) throws IOException {
    requireCompletePixelData(2);
    if (width % 2 != 0) {
      throw new FileFormatException("the recording is corrupt: a YUV 4:2:2 image has an odd width");
    }
    byte[] rgb = new byte[3 * width * height];
    for (int y = 0, i = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        int chromaOffset = y * rowStride + x / 2 * 4 + 1 - lumaOffset;
        double luma = 1.164 * (getUnsignedByte(y * rowStride + 2 * x + lumaOffset) - 16);
        int u = getUnsignedByte(chromaOffset) - 128;
        int v = getUnsignedByte(chromaOffset + 2) - 128;
        rgb[i++] = clampToByte(luma + 1.596 * v);
        rgb[i++] = clampToByte(luma - 0.392 * u - 0.813 * v);
        rgb[i++] = clampToByte(luma + 2.017 * u);
      }
    }
    return new Image(width, height, rgb);
  }

  private int getUnsignedByte(int index) {
    return Byte.toUnsignedInt(pixelBuffer.get(index));
  }

  private static byte clampToByte(double value) {
    return (byte) Math.clamp(Math.round(value), 0, 255);
  }

  private Image decodeRgb(int bytesPerPixel) throws IOException {
    requireCompletePixelData(bytesPerPixel);
    int redOffset = encoding.startsWith("rgb") ? 0 : 2;
    byte[] rgb = new byte[3 * width * height];
    for (int y = 0, i = 0; y < height; y++) {
      for (int x = 0, offset = y * rowStride; x < width; x++, offset += bytesPerPixel) {
        rgb[i++] = pixelBuffer.get(offset + redOffset);
        rgb[i++] = pixelBuffer.get(offset + 1);
        rgb[i++] = pixelBuffer.get(offset + 2 - redOffset);
      }
    }
    return new Image(width, height, rgb);
  }

  short[] decodeDepth() throws IOException {
    if (!encoding.equals("mono16") && !encoding.equals("16UC1")) {
      throw new FileFormatException("depth is recorded as '%s'; record Z16".formatted(encoding));
    }
    requireCompletePixelData(2);
    short[] values = new short[width * height];
    for (int i = 0; i < values.length; i++) {
      values[i] = pixelBuffer.getShort(i / width * rowStride + i % width * 2);
    }
    return values;
  }

  private void requireCompletePixelData(long bytesPerPixel) throws IOException {
    if (width <= 0
        || height <= 0
        || rowStride < bytesPerPixel * width
        || pixelBuffer.limit() < (long) rowStride * height) {
      throw new FileFormatException("the recording is corrupt: an image has incomplete pixel data");
    }
  }
}
