package org.lotuspick.bag.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.lotuspick.api.FileFormatException;

/// Reads little-endian ROS message fields sequentially.
final class RosMessageReader {
  private final ByteBuffer buffer;

  RosMessageReader(byte[] bytes) {
    this.buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  boolean hasRemaining() {
    return buffer.hasRemaining();
  }

  int readInt8() throws IOException {
    return readBytes(1).get();
  }

  int readInt32() throws IOException {
    return readBytes(4).getInt();
  }

  float readFloat32() throws IOException {
    return readBytes(4).getFloat();
  }

  double[] readFloat64Array(int elementCount) throws IOException {
    DoubleBuffer values =
        readBytes(Math.clamp(8L * elementCount, -1, Integer.MAX_VALUE)).asDoubleBuffer();
    return IntStream.range(0, elementCount).mapToDouble(values::get).toArray();
  }

  Duration readTime() throws IOException {
    return Duration.ofSeconds(Integer.toUnsignedLong(readInt32()), readInt32());
  }

  /// Reads a `std_msgs/Header` and returns its timestamp.
  Instant readHeaderTimestamp() throws IOException {
    readInt32();
    Instant timestamp = Instant.EPOCH.plus(readTime());
    readString();
    return timestamp;
  }

  /// Reads a length-prefixed byte array.
  ByteBuffer readByteArray() throws IOException {
    return readBytes(readInt32());
  }

  String readString() throws IOException {
    return StandardCharsets.ISO_8859_1.decode(readByteArray()).toString();
  }

  private ByteBuffer readBytes(int byteCount) throws IOException {
    if (byteCount < 0 || byteCount > buffer.remaining()) {
      throw new FileFormatException("the recording is corrupt: unexpected end of record");
    }
    ByteBuffer slice = buffer.slice(buffer.position(), byteCount).order(ByteOrder.LITTLE_ENDIAN);
    buffer.position(buffer.position() + byteCount);
    return slice;
  }
}
