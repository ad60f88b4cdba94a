package org.lotuspick.training.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.training.FileLocks;

class FileLocksTest {
  private static final Path KERNEL_LOCK_TABLE = Path.of("/proc/locks");

  @TempDir Path directory;

  /// Whether the lock is visible to other processes.
  private boolean isLockedInKernel() throws IOException {
    Object inode = Files.getAttribute(directory.resolve("run/.lock"), "unix:ino");
    return Files.readString(KERNEL_LOCK_TABLE).contains(":" + inode + " ");
  }

  @Test
  void retainsLockAfterRejectingSecondLockInSameProcess() throws IOException {
    assumeTrue(Files.exists(KERNEL_LOCK_TABLE), "only Linux lists its locks");
    FileLocks locks = new DefaultFileLocks();
    try (RunDirectory _ =
        RunDirectory.create(
            locks, directory.resolve("run"), RunRecord.NO_WEIGHTS, TrainingImages.NONE)) {
      Path link = Files.createSymbolicLink(directory.resolve("link"), directory.resolve("run"));

      assertThatThrownBy(
              () -> RunDirectory.create(locks, link, RunRecord.NO_WEIGHTS, TrainingImages.NONE))
          .hasMessageContaining("another run is using this directory");

      assertThat(isLockedInKernel()).isTrue();
    }
    assertThat(isLockedInKernel()).isFalse();
    RunDirectory.create(locks, directory.resolve("run"), RunRecord.NO_WEIGHTS, TrainingImages.NONE)
        .close();
  }
}
