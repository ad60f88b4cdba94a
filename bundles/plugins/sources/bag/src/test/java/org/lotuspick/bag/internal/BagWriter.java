package org.lotuspick.bag.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Writes small uncompressed bags with librealsense's topics. Images are 2 x 1 pixels.
final class BagWriter {
  private static final String COLOR_TOPIC_PREFIX = "/device_0/sensor_1/Color_0/";
  private static final String DEPTH_TOPIC_PREFIX = "/device_0/sensor_0/Depth_0/";

  private final List<byte[]> chunks = new ArrayList<>();

  BagWriter(String distortionModel) {
    for (String topicPrefix : List.of(COLOR_TOPIC_PREFIX, DEPTH_TOPIC_PREFIX)) {
      byte[] coefficients = packValues(5, 0.0, 0.0, 0.0, 0.0, 0.0);
      addMessage(
          topicPrefix + "info/camera_info",
          0,
          packValues(
              0,
              0,
              0,
              "",
              1,
              2,
              distortionModel,
              coefficients,
              9.0,
              0.0,
              1.0,
              0.0,
              9.0,
              0.5,
              0.0,
              0.0,
              1.0));
      addMessage(topicPrefix + "tf/0", 0, packValues(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0));
    }
  }

  BagWriter addDepthUnit(float metersPerValue) {
    return addMessage(
        "/device_0/sensor_0/option/Depth_Units/value",
        0,
        packValues(Float.floatToIntBits(metersPerValue)));
  }

  BagWriter addColorImage(int timestampMillis, String encoding) {
    return addColorImage(timestampMillis, encoding, new byte[] {1, 2, 3, 4, 5, 6});
  }

  BagWriter addColorImage(int timestampMillis, String encoding, byte[] pixels) {
    return addMessage(
        COLOR_TOPIC_PREFIX + "image/data",
        timestampMillis,
        encodeImage(timestampMillis, encoding, pixels));
  }

  BagWriter addDepthImage(int timestampMillis, int rawDepth) {
    return addMessage(
        DEPTH_TOPIC_PREFIX + "image/data",
        timestampMillis,
        encodeImage(timestampMillis, "mono16", packValues(rawDepth)));
  }

  BagWriter addDepthImage(int timestampMillis, int rawDepth, float depthUnit) {
    byte[] imageMessage = encodeImage(timestampMillis, "mono16", packValues(rawDepth));
    return addMessage(
        DEPTH_TOPIC_PREFIX + "image/data",
        timestampMillis,
        packValues(imageMessage, Float.floatToIntBits(depthUnit)));
  }

  byte[] toByteArray() {
    byte[] header = encodeRecord(new byte[0], "op=", new byte[] {3}, "chunk_count=", chunks.size());
    return packValues(encodeAscii("#ROSBAG V2.0\n"), header, packValues(chunks.toArray()));
  }

  private BagWriter addMessage(String topic, int timestampMillis, byte[] message) {
    byte[] connectionRecord =
        encodeRecord(
            new byte[0],
            "op=",
            new byte[] {7},
            "conn=",
            topic.hashCode(),
            "topic=",
            encodeAscii(topic));
    byte[] messageRecord =
        encodeRecord(
            message,
            "op=",
            new byte[] {2},
            "conn=",
            topic.hashCode(),
            "time=",
            encodeTime(timestampMillis));
    chunks.add(
        encodeRecord(
            packValues(connectionRecord, messageRecord),
            "op=",
            new byte[] {5},
            "compression=",
            encodeAscii("none")));
    return this;
  }

  private static byte[] encodeImage(int timestampMillis, String encoding, byte[] pixels) {
    return packValues(
        0,
        encodeTime(timestampMillis),
        "",
        1,
        2,
        encoding,
        new byte[1],
        pixels.length,
        pixels.length,
        pixels);
  }

  private static byte[] encodeTime(int timestampMillis) {
    return packValues(timestampMillis / 1000, timestampMillis % 1000 * 1_000_000);
  }

  private static byte[] encodeRecord(byte[] payload, Object... namesAndValues) {
    byte[] header = {};
    for (int i = 0; i < namesAndValues.length; i += 2) {
      byte[] field = packValues(encodeAscii((String) namesAndValues[i]), namesAndValues[i + 1]);
      header = packValues(header, field.length, field);
    }
    return packValues(header.length, header, payload.length, payload);
  }

  private static byte[] encodeAscii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  private static byte[] packValues(Object... values) {
    ByteBuffer buffer = ByteBuffer.allocate(1 << 14).order(ByteOrder.LITTLE_ENDIAN);
    for (Object value : values) {
      switch (value) {
        case Integer number -> buffer.putInt(number);
        case Double number -> buffer.putDouble(number);
        case String text -> buffer.putInt(text.length()).put(encodeAscii(text));
        default -> buffer.put((byte[]) value);
      }
    }
    return Arrays.copyOf(buffer.array(), buffer.position());
  }
}
