package org.lotuspick.commands.research.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.training.FileLocks;

final class StagingDirectoryTest {
  @Test
  void keepsLockFileOfNextCommand(@TempDir Path parentDirectory) {
    Path lockFile = parentDirectory.resolve(".out.partial/lock");
    // The next command creates the lock file as soon as this one releases the lock.
    FileLocks.Lock lock =
        () -> {
          assertThat(lockFile).doesNotExist();
          AtomicFile.write(lockFile, "");
        };
    AtomicFile.write(lockFile, "");

    StagingDirectory.writeAtomically(
        (_, _) -> Optional.of(lock), parentDirectory.resolve("out"), directory -> directory);

    assertThat(parentDirectory.resolve("out")).isDirectory();
    assertThat(lockFile).exists();
  }
}
