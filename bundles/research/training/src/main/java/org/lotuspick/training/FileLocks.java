package org.lotuspick.training;

import java.nio.file.Path;
import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.osgi.annotation.versioning.ProviderType;

/// Locks files across processes and within this one. A POSIX lock is released when its process
/// closes any channel to the file, so a locked file must not be opened a second time.
@ProviderType
public interface FileLocks {
  /// Held until it is closed or the process exits.
  interface Lock extends AutoCloseable {
    @Override
    void close();
  }

  /// Locks `fileName` in `directory`, creating both if absent. Empty if it is already locked.
  Optional<Lock> tryLock(Path directory, String fileName);

  /// Locks the output `directory` of a run or a study, as `jobKind` says.
  ///
  /// @throws BadInputException if it is already locked
  Lock lockDirectory(Path directory, String jobKind);
}
