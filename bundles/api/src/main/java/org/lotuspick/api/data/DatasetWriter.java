package org.lotuspick.api.data;

import org.lotuspick.api.BadInputException;
import org.osgi.annotation.versioning.ConsumerType;

/// Writes labels in a [DatasetFormat], which can read them back from the output directory.
@ConsumerType
public interface DatasetWriter {
  /// Returns the writer of `format`, which the user selected as `formatName`.
  ///
  /// @throws BadInputException if `format` is read-only
  static DatasetWriter of(DatasetFormat format, String formatName) {
    return format
        .writer()
        .orElseThrow(() ->
            new BadInputException(
                "the format '%s' can be read, but not written".formatted(formatName)));
  }

  /// The image directory of `split`, relative to the dataset root; it may be the empty string.
  String photoFolder(String split);

  /// Whether each image has a label file named after it, which `a.jpg` and `a.png` would share.
  default boolean hasLabelFilePerImage() {
    return true;
  }

  /// Writes the labels of images that are already in the output directory: under [#photoFolder], or
  /// at user-chosen paths.
  void write(Dataset dataset, DatasetOutput output);
}
