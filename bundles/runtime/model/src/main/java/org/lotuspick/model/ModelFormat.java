package org.lotuspick.model;

import java.nio.file.Path;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// Reads the model files of another tool. The part's name is the file extension, in lower case.
@Role("model-format")
@ConsumerType
public interface ModelFormat {
  /// Reads the model in `file`.
  ///
  /// @throws org.lotuspick.api.BadInputException if `file` is unreadable, corrupt or unsupported
  InferenceModel readModel(Path file);
}
