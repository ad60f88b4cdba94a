package org.lotuspick.api.data;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// An annotation format in which labeling tools store a dataset.
@Role("dataset-format")
@ConsumerType
public interface DatasetFormat {
  /// Whether the existing `path` appears to be in this format. It must be fast and parse no labels.
  boolean recognises(Path path);

  /// Reads all files and writes none. Errors in individual images and labels are collected in the
  /// dataset's `problems`, so that one pass finds them all; [DatasetBuilder] implements the checks
  /// common to all formats.
  ///
  /// @throws BadInputException if the dataset as a whole cannot be read
  Dataset read(Path path, Progress progress);

  /// Reads text files in `encoding`, the value of `--encoding`. The default implementation supports
  /// only UTF-8.
  default Dataset read(Path path, Charset encoding, Progress progress) {
    if (!encoding.equals(StandardCharsets.UTF_8)) {
      throw new BadInputException(
          "%s: its format cannot be read with the encoding %s".formatted(path, encoding));
    }
    return read(path, progress);
  }

  /// The writer that `convert` and `predict --save` use; empty if the format is read-only.
  default Optional<DatasetWriter> writer() {
    return Optional.empty();
  }
}
