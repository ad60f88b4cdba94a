package org.lotuspick.api;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/// Writes a temporary file and renames it, so that a concurrent reader or a crash never observes
/// partially written content.
public final class AtomicFile {
  private AtomicFile() {}

  /// Writes a file's content to a stream.
  @FunctionalInterface
  public interface Content {
    /// Writes the entire content to `out`, which the caller closes afterwards.
    void writeTo(OutputStream out) throws IOException;
  }

  /// Writes text as UTF-8.
  public static void write(Path file, String text) {
    write(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
  }

  /// Replaces `file` atomically, and creates its parent directories if necessary.
  public static void write(Path file, Content content) {
    writeAndRename(file, content, true);
  }

  /// Creates `file`, which must not exist. It skips fsync, which would dominate the time for many
  /// small files; no existing content can be lost.
  public static void create(Path file, Content content) {
    writeAndRename(file, content, false);
  }

  private static void writeAndRename(Path file, Content content, boolean replaceExisting) {
    Path temporaryFile = file.resolveSibling("." + file.getFileName() + ".partial");
    try {
      Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
      try {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(temporaryFile))) {
          content.writeTo(out);
        }
        if (!replaceExisting) {
          Files.move(temporaryFile, file);
          return;
        }
        // Not a FileChannel, which an interrupt would close while a job is saving its state.
        try (RandomAccessFile randomAccessFile =
            new RandomAccessFile(temporaryFile.toFile(), "rw")) {
          randomAccessFile.getFD().sync();
        }
        Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(temporaryFile);
      }
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
