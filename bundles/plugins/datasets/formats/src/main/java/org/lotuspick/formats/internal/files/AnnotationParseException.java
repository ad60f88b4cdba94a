package org.lotuspick.formats.internal.files;

import java.io.IOException;
import java.nio.file.Path;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;

/// Thrown for a label file that cannot be parsed; holds the file and line of the error.
public final class AnnotationParseException extends BadInputException {
  public static final String ISSUE_KIND = "unreadable label files";

  private static final long serialVersionUID = 1;

  private final transient DatasetIssue issue;

  /// @param line 1-based, or 0 if the error applies to the whole file
  public AnnotationParseException(Path file, int line, String message) {
    this(new DatasetIssue(Severity.ERROR, ISSUE_KIND, file, line, message));
  }

  private AnnotationParseException(DatasetIssue issue) {
    super(issue.formatMessage());
    this.issue = issue;
  }

  public static AnnotationParseException of(Path file, IOException cause) {
    return new AnnotationParseException(
        DatasetIssue.of(Severity.ERROR, ISSUE_KIND, file, BadInputException.of(file, cause)));
  }

  public DatasetIssue getIssue() {
    return issue;
  }
}
