package org.lotuspick.formats.internal.files;

import static org.lotuspick.formats.internal.files.TextFileReader.abbreviateText;
import static org.lotuspick.formats.internal.files.TextFileReader.describeEncodingMismatch;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Affine;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetBuilder.Entry;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.vision.Box;
import org.lotuspick.formats.internal.files.ImageAnnotations.NamedAnnotation;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// Builds a dataset from [ImageAnnotations], whose coordinates are pixels of the image as the
/// labeling tool displayed it.
public final class AnnotationImporter {
  private static final String UNIT_ISSUE_KIND = "labels in other units than their image";
  private static final char REPLACEMENT_CHARACTER = '\uFFFD';

  /// The file or directory that the user specified.
  public final Path source;

  /// The encoding of the dataset's text files.
  public final Charset encoding;

  public final Progress progress;
  public final DatasetBuilder builder;

  AnnotationImporter(Path source, Charset encoding, Progress progress) {
    this.source = source;
    this.encoding = encoding;
    this.progress = progress;
    this.builder = new DatasetBuilder(source);
  }

  /// Reports a shape that is not an image region: a warning for a line or point, which may denote
  /// an object, and a notice for a cuboid or tag, which belong to other tasks.
  public void reportUnusedShape(Path file, int line, String className, String type) {
    String description = "'%s' is a %s".formatted(abbreviateText(className), type);
    if (type.equals("cuboid") || type.equals("tag")) {
      reportNotice(
          "cuboids and tags skipped", file, line, description + ", which is not a box or polygon");
    } else {
      reportWarning("lines and points skipped", file, line, description + ", which has no area");
    }
  }

  public void reportError(String kind, Path file, int line, String message) {
    builder.report(new DatasetIssue(Severity.ERROR, kind, file, line, message));
  }

  public void reportWarning(String kind, Path file, int line, String message) {
    builder.report(new DatasetIssue(Severity.WARNING, kind, file, line, message));
  }

  public void reportNotice(String kind, Path file, int line, String message) {
    builder.report(new DatasetIssue(Severity.NOTICE, kind, file, line, message));
  }

  /// Runs `action`, which parses one label, and reports its exception as an error at `line`.
  public void runAndReportErrors(Path file, int line, Runnable action) {
    runAndReportErrors(file, line, () -> "", action);
  }

  /// The same, with a prefix for the error message.
  public void runAndReportErrors(
      Path file, int line, Supplier<String> messagePrefix, Runnable action) {
    try {
      action.run();
    } catch (BadInputException | IllegalArgumentException e) {
      reportError("wrong labels", file, line, messagePrefix.get() + e.getMessage());
    }
  }

  /// Returns the index of the class `name`, and adds the class if it is new.
  public int registerClass(String name, Path file) {
    if (name.isBlank()) {
      throw new BadInputException("the class has no name");
    }
    if (name.strip().chars().anyMatch(Character::isISOControl)) {
      throw new BadInputException(
          "the class name '%s' contains a control character".formatted(abbreviateText(name)));
    }
    if (name.indexOf(REPLACEMENT_CHARACTER) >= 0) {
      throw new BadInputException(
          "the class name '%s' %s"
              .formatted(abbreviateText(name), describeEncodingMismatch(encoding)));
    }
    return builder.classIndex(name, file);
  }

  /// Adds `image` to each of `splits`.
  ///
  /// @param annotationsForSize returns the annotations for the image's upright size
  public void addImage(
      Collection<String> splits,
      Path image,
      Function<ImageSize, ImageAnnotations> annotationsForSize) {
    ImageCodec.addToDataset(
        builder, splits, image, size -> toEntries(annotationsForSize.apply(size), image, size));
  }

  private List<Entry> toEntries(ImageAnnotations imageAnnotations, Path image, ImageSize size) {
    UnaryOperator<Label> toUpright = createLabelTransform(imageAnnotations, image, size);
    List<Entry> entries = new ArrayList<>();
    Path file = imageAnnotations.file();
    for (NamedAnnotation annotation : imageAnnotations.annotations()) {
      Label shape = annotation.shape();
      runAndReportErrors(
          file,
          annotation.line(),
          () -> {
            int classIndex =
                shape.kind() == Label.Kind.VOID
                    ? Label.NO_CLASS
                    : registerClass(annotation.className(), file);
            entries.add(
                new Entry(toUpright.apply(shape).withClass(classIndex), file, annotation.line()));
          });
    }
    return entries;
  }

  /// Uses the actual image size. Only labels drawn before EXIF rotation are transformed.
  private UnaryOperator<Label> createLabelTransform(
      ImageAnnotations imageAnnotations, Path image, ImageSize size) {
    Path file = imageAnnotations.file();
    Path name = image.getFileName();
    List<Box> boxes =
        imageAnnotations.annotations().stream().map(label -> label.shape().box()).toList();
    if (boxes.stream().allMatch(box -> box.x2() <= 1 && box.y2() <= 1)
        && boxes.stream().anyMatch(box -> box.area() > 0 && box.area() < 1)) {
      String message =
          "every coordinate of %s is 1 or less; they must be pixels, not fractions".formatted(name);
      reportError(UNIT_ISSUE_KIND, file, imageAnnotations.line(), message);
    }
    int width = imageAnnotations.size().width();
    int height = imageAnnotations.size().height();
    if (imageAnnotations.size().equals(size) || width <= 0 || height <= 0) {
      return UnaryOperator.identity();
    }
    String message =
        "%s is %d x %d pixels, not %d x %d"
            .formatted(name, size.width(), size.height(), width, height);
    boolean fitsTransposedImage =
        imageAnnotations.size().equals(size.transpose())
            && boxes.stream().allMatch(box -> box.x2() <= width + 1 && box.y2() <= height + 1);
    Affine rotation =
        fitsTransposedImage ? ImageCodec.findTransposingTransform(image).orElse(null) : null;
    if (rotation != null) {
      message += ": it was labeled without its EXIF rotation, so the labels are rotated too";
      reportWarning(
          "labels turned upright with their image", file, imageAnnotations.line(), message);
      return label -> label.transform(rotation);
    }
    boolean hasSameAspectRatio =
        Math.abs((double) width * size.height() / height / size.width() - 1) < 0.01;
    if (hasSameAspectRatio
        && boxes.stream()
            .map(Box::centre)
            .anyMatch(center -> center.x() > size.width() || center.y() > size.height())) {
      message += ", and labels are outside it; was it resized after labeling?";
      reportError(UNIT_ISSUE_KIND, file, imageAnnotations.line(), message);
    } else {
      message += "; its actual size is used";
      reportWarning(
          "images of another size than their labels say", file, imageAnnotations.line(), message);
    }
    return UnaryOperator.identity();
  }
}
