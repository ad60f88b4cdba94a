package org.lotuspick.api.data;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/// An image file and its annotations. The size and labels refer to the image after EXIF
/// orientation.
///
/// @param labels the regular objects, which are trained on and must be detected
/// @param ignored crowds, difficult objects and void regions, which only evaluation uses
public record Example(Path image, int width, int height, List<Label> labels, List<Label> ignored) {
  /// Copies the lists.
  public Example {
    labels = List.copyOf(labels);
    ignored = List.copyOf(ignored);
  }

  /// Partitions `allLabels` by kind into `labels` and `ignored`.
  public Example(Path imagePath, int width, int height, List<Label> allLabels) {
    this(
        imagePath,
        width,
        height,
        allLabels.stream().filter(label -> label.kind() == Label.Kind.OBJECT).toList(),
        allLabels.stream().filter(label -> label.kind() != Label.Kind.OBJECT).toList());
  }

  /// The concatenation of `labels` and `ignored`.
  public List<Label> marks() {
    return ignored.isEmpty() ? labels : Stream.concat(labels.stream(), ignored.stream()).toList();
  }

  /// Returns a copy with `allLabels`, which may be of any kind.
  public Example withMarks(List<Label> allLabels) {
    return new Example(image, width, height, allLabels);
  }

  /// Returns a copy with class indices mapped by `indexMapper`. Labels with a negative new index
  /// are dropped, and labels that become equal are deduplicated.
  public Example renumbered(IntUnaryOperator indexMapper) {
    Set<Label> remappedLabels = new LinkedHashSet<>();
    for (Label label : marks()) {
      if (label.kind() == Label.Kind.VOID) {
        remappedLabels.add(label);
      } else if (indexMapper.applyAsInt(label.classIndex()) >= 0) {
        remappedLabels.add(label.withClass(indexMapper.applyAsInt(label.classIndex())));
      }
    }
    return withMarks(List.copyOf(remappedLabels));
  }
}
