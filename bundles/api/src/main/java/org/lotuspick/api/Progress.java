package org.lotuspick.api;

import org.osgi.annotation.versioning.ProviderType;

/// Receives a job's progress updates and log messages, but never its results.
@ProviderType
public interface Progress {
  /// Discards all updates and messages.
  Progress SILENT =
      new Progress() {
        @Override
        public void note(String message) {}

        @Override
        public void advance(String taskName, long completedCount, long totalCount, String detail) {}
      };

  /// Logs a notice or warning that remains on the screen.
  void note(String message);

  /// Updates the progress bar of `taskName`, which ends when `completedCount` reaches `totalCount`.
  void advance(String taskName, long completedCount, long totalCount, String detail);
}
