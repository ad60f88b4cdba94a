package org.lotuspick.support.io;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;

/// The overwrite policy: a command replaces only its own earlier result for the same inputs.
///
/// A replaceable file has a [signature][#getSignature] of its command and inputs in its header. Any
/// other output file must be [absent][#requireAbsent].
public final class Output {
  private static final String SIGNATURE_PREFIX = "lotuspick-origin-";
  private static final int HEADER_BYTES = 4096;

  /// The end offset of the JFIF segment, which must be the first segment.
  private static final int JPEG_COMMENT_OFFSET = 20;

  /// The end offset of the quantization tables and the image dimensions.
  private static final int JPEG_HEADER_BYTES = 177;

  private static final short JPEG_COMMENT_MARKER = (short) 0xFFFE;

  private final String command;
  private final List<Object> inputs;

  /// @param inputs the inputs of the result. A [Path] is made relative to the output file, so both
  ///   may be moved together; any other value is converted to a string
  public Output(String command, List<?> inputs) {
    this.command = command;
    this.inputs = List.copyOf(inputs);
  }

  /// Throws a [BadInputException] if `path` exists.
  public static void requireAbsent(Path path) {
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
      throw new BadInputException(path + " already exists; choose another --out");
    }
  }

  /// Whether `file` has the signature of any command; false if it is unreadable.
  public static boolean isSigned(Path file) {
    try {
      return Files.isRegularFile(file) && readHeader(file).contains(SIGNATURE_PREFIX);
    } catch (BadInputException _) {
      return false;
    }
  }

  /// The ASCII string that `file` must contain in its first 4 KiB to be identified as this output.
  public String getSignature(Path file) {
    Path directory = file.toAbsolutePath().normalize().resolveSibling("");
    String signedText =
        inputs.stream()
            .map(input -> input instanceof Path path ? relativizePath(directory, path) : input)
            .map(String::valueOf)
            .collect(Collectors.joining("\0", command + "\0", ""));
    return SIGNATURE_PREFIX + UUID.nameUUIDFromBytes(signedText.getBytes(UTF_8));
  }

  /// Throws a [BadInputException] if `file` exists and is not this output.
  ///
  /// @param isUnsignedResult tests the first 4 KiB of a file without a signature, as ISO 8859-1:
  ///   whether it is this output as written by a release without signatures
  public void requireReplaceable(Path file, Predicate<String> isUnsignedResult) {
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    if (Files.isRegularFile(file)) {
      String header = readHeader(file);
      if (header.contains(SIGNATURE_PREFIX)
          ? header.contains(getSignature(file))
          : isUnsignedResult.test(header)) {
        return;
      }
    }
    throw new BadInputException(
        "%s already exists, and is not the result of %s for this input; remove it, or choose another --out"
            .formatted(file, command));
  }

  /// Writes a JFIF image with the signature in a comment segment. `file` must be replaceable.
  public void writeJpeg(Path file, byte[] jpeg) {
    String encoderHeader = new String(jpeg, 0, JPEG_HEADER_BYTES, ISO_8859_1);
    requireReplaceable(file, header -> header.startsWith(encoderHeader));
    byte[] signature = getSignature(file).getBytes(ISO_8859_1);
    byte[] signedJpeg =
        ByteBuffer.allocate(jpeg.length + 2 * Short.BYTES + signature.length)
            .put(jpeg, 0, JPEG_COMMENT_OFFSET)
            .putShort(JPEG_COMMENT_MARKER)
            .putShort((short) (Short.BYTES + signature.length))
            .put(signature)
            .put(jpeg, JPEG_COMMENT_OFFSET, jpeg.length - JPEG_COMMENT_OFFSET)
            .array();
    AtomicFile.write(file, out -> out.write(signedJpeg));
  }

  private static Path relativizePath(Path directory, Path input) {
    Path absolutePath = input.toAbsolutePath().normalize();
    // No relative path exists between Windows drives.
    return Objects.equals(absolutePath.getRoot(), directory.getRoot())
        ? directory.relativize(absolutePath)
        : absolutePath;
  }

  private static String readHeader(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(HEADER_BYTES), ISO_8859_1);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
