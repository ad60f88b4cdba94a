package org.lotuspick.training.internal;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.lotuspick.api.BadInputException;
import org.lotuspick.training.FileLocks;
import org.osgi.service.component.annotations.Component;

/// Records the files that this process has locked, so that it opens none of them twice.
@Component
public final class DefaultFileLocks implements FileLocks {

  private final Set<Path> lockedFiles = new HashSet<>();

  @Override
  public synchronized Optional<Lock> tryLock(Path directory, String fileName) {
    try {
      Path file = Files.createDirectories(directory).toRealPath().resolve(fileName);
      if (lockedFiles.contains(file)) {
        return Optional.empty();
      }
      FileChannel channel =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        if (channel.tryLock() == null) {
          return Optional.empty();
        }
        lockedFiles.add(file);
        return Optional.of(() -> releaseLock(file, channel));
      } finally {
        if (!lockedFiles.contains(file)) {
          channel.close();
        }
      }
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }

  @Override
  public Lock lockDirectory(Path directory, String jobKind) {
    String message = "%s: another %s is using this directory".formatted(directory, jobKind);
    return tryLock(directory, ".lock").orElseThrow(() -> new BadInputException(message));
  }

  private synchronized void releaseLock(Path file, FileChannel channel) {
    try {
      channel.close();
      lockedFiles.remove(file);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
