package org.lotuspick.shell.internal;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/// The framing between `attach` and a container: a type byte, a payload length and the payload.
final class RemoteShellProtocol implements Closeable {
  /// Separates the tokens of a command, because no argument can contain NUL.
  static final String TOKEN_SEPARATOR = "\0";

  private static final int MAX_PAYLOAD_BYTES = 1 << 20;

  /// The first four are requests. The server responds to `LINE` and `COMMAND` with any number of
  /// output messages, then `STATUS`.
  enum MessageType {
    WORKING_DIRECTORY,
    LINE,
    COMMAND,
    INTERRUPT,
    OUT,
    ERR,
    STATUS
  }

  record Message(MessageType type, byte[] payload) {
    String getPayloadString() {
      return new String(payload, StandardCharsets.UTF_8);
    }
  }

  private final SocketChannel channel;
  private final DataInputStream in;

  RemoteShellProtocol(SocketChannel channel) {
    this.channel = channel;
    in = new DataInputStream(Channels.newInputStream(channel));
  }

  void sendMessage(MessageType type, String text) throws IOException {
    sendMessage(type, text.getBytes(StandardCharsets.UTF_8));
  }

  /// @throws java.io.EOFException if the peer has disconnected
  Message receiveMessage() throws IOException {
    int typeOrdinal = in.readUnsignedByte();
    int length = in.readInt();
    if (typeOrdinal >= MessageType.values().length || length < 0 || length > MAX_PAYLOAD_BYTES) {
      throw new IOException("invalid message header: the peer is not a LotusPick process");
    }
    byte[] payload = new byte[length];
    in.readFully(payload);
    return new Message(MessageType.values()[typeOrdinal], payload);
  }

  /// Returns a stream that sends each write as a message of `type`.
  CheckedPrintStream createPrintStream(MessageType type) {
    OutputStream messageStream =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            sendMessage(type, new byte[] {(byte) value});
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            for (int start = offset; start < offset + length; start += MAX_PAYLOAD_BYTES) {
              int end = Math.min(offset + length, start + MAX_PAYLOAD_BYTES);
              sendMessage(type, Arrays.copyOfRange(bytes, start, end));
            }
          }
        };
    return new CheckedPrintStream(messageStream);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private synchronized void sendMessage(MessageType type, byte[] payload) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(1 + Integer.BYTES + payload.length);
    buffer
        .put((byte) List.of(MessageType.values()).indexOf(type))
        .putInt(payload.length)
        .put(payload)
        .flip();
    while (buffer.hasRemaining()) {
      channel.write(buffer);
    }
  }
}
