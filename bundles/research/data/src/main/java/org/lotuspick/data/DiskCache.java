package org.lotuspick.data;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.IoFailureException;

/// Byte arrays by integer key in a temporary file, which the OS page cache holds if memory allows.
/// The file is unlinked while open, so it is removed even if the process is killed.
///
/// It is shared by threads, so it avoids `FileChannel`: an interrupt of one thread would close the
/// channel for all.
final class DiskCache implements AutoCloseable {
  private record FileRegion(long offset, int length) {}

  private final Map<Integer, FileRegion> regionsByKey = new HashMap<>();
  private @Nullable RandomAccessFile file;

  synchronized Optional<byte[]> get(int key) {
    FileRegion region = regionsByKey.get(key);
    if (region == null) {
      return Optional.empty();
    }
    try {
      byte[] bytes = new byte[region.length];
      getOrOpenFile().seek(region.offset);
      getOrOpenFile().readFully(bytes);
      return Optional.of(bytes);
    } catch (IOException e) {
      throw createCacheException(e);
    }
  }

  synchronized void put(int key, byte[] bytes) {
    try {
      long endOffset = getOrOpenFile().length();
      getOrOpenFile().seek(endOffset);
      getOrOpenFile().write(bytes);
      regionsByKey.put(key, new FileRegion(endOffset, bytes.length));
    } catch (IOException e) {
      throw createCacheException(e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw createCacheException(e);
    }
  }

  private RandomAccessFile getOrOpenFile() throws IOException {
    if (file == null) {
      Path path = Files.createTempFile("lotuspick-", ".photos");
      file = new RandomAccessFile(path.toFile(), "rw");
      // Windows cannot delete an open file.
      if (!path.toFile().delete()) {
        path.toFile().deleteOnExit();
      }
    }
    return file;
  }

  private static RuntimeException createCacheException(IOException cause) {
    return new IoFailureException(
        "%s: cannot cache downscaled images here (%s); set TMPDIR to a directory with free space"
            .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()),
        cause);
  }
}
