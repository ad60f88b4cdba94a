package org.lotuspick.formats.internal.files;

import java.nio.file.Path;
import java.util.List;
import org.lotuspick.api.data.Label;
import org.lotuspick.imaging.ImageSize;

/// The annotations of one image in a label file, in pixels.
///
/// @param line the first line of the image's entry; 0 for a per-image label file
/// @param imagePath the image name or path, as declared in `file`
/// @param size the image size that `file` declares; 0 x 0 if it declares none
public record ImageAnnotations(
    Path file, int line, String imagePath, ImageSize size, List<NamedAnnotation> annotations) {
  public static final ImageSize UNKNOWN_SIZE = new ImageSize(0, 0);

  /// A shape with a class name; the shape's `classIndex` is not assigned yet.
  public record NamedAnnotation(String className, Label shape, int line) {
    public NamedAnnotation withShape(Label newShape) {
      return new NamedAnnotation(className, newShape, line);
    }
  }
}
