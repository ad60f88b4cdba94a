package org.lotuspick.api.data;

import java.nio.file.Path;
import java.util.regex.Pattern;
import org.lotuspick.api.BadInputException;

/// A notice, warning or error about a dataset's files.
///
/// @param kind a short, constant category by which issues are counted
/// @param line the 1-based line number; 0 if the issue applies to the whole file
/// @param message the cause, with the offending value
public record DatasetIssue(Severity severity, String kind, Path file, int line, String message) {
  /// The effect of an issue on training.
  public enum Severity {
    /// Harmless, and handled automatically.
    NOTICE,
    /// Possibly unintended; the user should review it.
    WARNING,
    /// It would corrupt training, so the dataset is rejected.
    ERROR
  }

  /// Creates the issue for an unreadable `file`.
  public static DatasetIssue of(
      Severity severity, String kind, Path file, BadInputException exception) {
    String filePrefix = "^" + Pattern.quote(file + ": ");
    String message = String.valueOf(exception.getMessage()).replaceFirst(filePrefix, "");
    return new DatasetIssue(severity, kind, file, 0, message);
  }

  /// Formats the issue as `file:line: message`.
  public String formatMessage() {
    return file + (line > 0 ? ":" + line : "") + ": " + message;
  }
}
