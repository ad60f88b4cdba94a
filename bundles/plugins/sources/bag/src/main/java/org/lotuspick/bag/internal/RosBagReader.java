package org.lotuspick.bag.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.FileFormatException;

/// Reads the messages of a ROS bag of version 2.0 in file order. The trailing index is not used, so
/// a truncated recording is readable up to the truncation.
final class RosBagReader implements Closeable {
  private static final String MAGIC = "#ROSBAG V2.0\n";

  /// A chunk contains about one image.
  private static final int MAX_RECORD_BYTES = 128 << 20;

  private static final int OP_MESSAGE = 2;
  private static final int OP_BAG_HEADER = 3;
  private static final int OP_CHUNK = 5;
  private static final int OP_CONNECTION = 7;

  /// @param receiveTime relative to the start of the recording
  record Message(String topic, Duration receiveTime, RosMessageReader reader) {}

  /// A record of the file: its header fields by name, and its data.
  private record BagRecord(Map<String, String> header, byte[] data) {
    String getHeaderString(String fieldName) throws IOException {
      String value = header.get(fieldName);
      if (value == null) {
        throw new FileFormatException(
            "the recording is corrupt: a record lacks the header field '" + fieldName + "'");
      }
      return value;
    }

    RosMessageReader getHeaderReader(String fieldName) throws IOException {
      return new RosMessageReader(getHeaderString(fieldName).getBytes(ISO_8859_1));
    }
  }

  private final InputStream fileStream;
  private final Map<Integer, String> topicsByConnection = new HashMap<>();
  private InputStream chunkStream = InputStream.nullInputStream();

  /// Negative if the recorder did not finalize the file.
  private int remainingChunkCount = -1;

  private RosBagReader(InputStream fileStream) {
    this.fileStream = fileStream;
  }

  static RosBagReader open(Path path) throws IOException {
    InputStream fileStream = new BufferedInputStream(Files.newInputStream(path));
    try {
      if (!new String(fileStream.readNBytes(MAGIC.length()), ISO_8859_1).equals(MAGIC)) {
        throw new FileFormatException("not a ROS bag of version 2.0");
      }
      return new RosBagReader(fileStream);
    } catch (IOException e) {
      fileStream.close();
      throw e;
    }
  }

  /// Returns the next message; null at the end of the file.
  @Nullable Message readNextMessage() throws IOException {
    while (chunkStream.available() > 0 || remainingChunkCount != 0) {
      BagRecord bagRecord = readRecord(chunkStream.available() > 0 ? chunkStream : fileStream);
      switch (bagRecord.getHeaderReader("op").readInt8()) {
        case OP_BAG_HEADER -> {
          int chunkCount = bagRecord.getHeaderReader("chunk_count").readInt32();
          remainingChunkCount = chunkCount > 0 ? chunkCount : -1;
        }
        case OP_CHUNK -> {
          chunkStream = new ByteArrayInputStream(decompressChunk(bagRecord));
          remainingChunkCount--;
        }
        case OP_CONNECTION ->
            topicsByConnection.put(
                bagRecord.getHeaderReader("conn").readInt32(), bagRecord.getHeaderString("topic"));
        case OP_MESSAGE -> {
          int connection = bagRecord.getHeaderReader("conn").readInt32();
          String topic = topicsByConnection.getOrDefault(connection, "");
          Duration time = bagRecord.getHeaderReader("time").readTime();
          return new Message(topic, time, new RosMessageReader(bagRecord.data()));
        }
        default -> {}
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    fileStream.close();
  }

  private static BagRecord readRecord(InputStream in) throws IOException {
    RosMessageReader headerReader = new RosMessageReader(readLengthPrefixedBlock(in));
    Map<String, String> header = new HashMap<>();
    while (headerReader.hasRemaining()) {
      String[] keyAndValue = headerReader.readString().split("=", 2);
      header.put(keyAndValue[0], keyAndValue[keyAndValue.length - 1]);
    }
    return new BagRecord(header, readLengthPrefixedBlock(in));
  }

  private static byte[] readLengthPrefixedBlock(InputStream in) throws IOException {
    return readFully(in, new RosMessageReader(readFully(in, Integer.BYTES)).readInt32());
  }

  private static byte[] readFully(InputStream in, int byteCount) throws IOException {
    if (byteCount < 0 || byteCount > MAX_RECORD_BYTES) {
      throw new FileFormatException(
          "the recording is corrupt: a record's declared length exceeds 128 MB");
    }
    byte[] bytes = in.readNBytes(byteCount);
    if (bytes.length < byteCount) {
      throw new EOFException("the recording is truncated");
    }
    return bytes;
  }

  private static byte[] decompressChunk(BagRecord chunkRecord) throws IOException {
    return switch (chunkRecord.getHeaderString("compression")) {
      case "none" -> chunkRecord.data();
      case "lz4" -> {
        try (InputStream in =
            new LZ4FrameInputStream(
                new ByteArrayInputStream(chunkRecord.data()),
                LZ4Factory.safeInstance().safeDecompressor(),
                XXHashFactory.safeInstance().hash32())) {
          byte[] bytes = readFully(in, chunkRecord.getHeaderReader("size").readInt32());
          // The checksum is verified only on a read past the end.
          if (in.read() >= 0) {
            throw new FileFormatException("the chunk exceeds its declared size");
          }
          yield bytes;
        } catch (IOException | RuntimeException e) {
          throw new FileFormatException(
              "the recording is corrupt: a chunk cannot be decompressed", e);
        }
      }
      default ->
          throw new FileFormatException(
              "only uncompressed and LZ4 bags are supported; use 'rosbag decompress'");
    };
  }
}
