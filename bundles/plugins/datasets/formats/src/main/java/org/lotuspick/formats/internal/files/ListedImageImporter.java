package org.lotuspick.formats.internal.files;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.SplitNames;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageSize;

/// Adds the images of label files that each list many images, as COCO's, CVAT's and Label Studio's
/// do.
public final class ListedImageImporter {
  /// The words of a label file's name that do not name its split.
  public static final Pattern NON_SPLIT_WORDS =
      Pattern.compile("(?i)[-_. ]*(instances|annotations?|labels|coco)(?![a-z])");

  public final ImagePathResolver imageResolver;
  private final AnnotationImporter importer;
  private final Map<Path, Set<String>> splitsByImage = new HashMap<>();

  public ListedImageImporter(AnnotationImporter importer) {
    this.imageResolver = new ImagePathResolver(importer.source);
    this.importer = importer;
  }

  /// Lists the label files that have `extension` and match `predicate`.
  public List<Path> listFiles(String extension, Predicate<Path> predicate) {
    return imageResolver.listFiles(importer.source, extension).stream().filter(predicate).toList();
  }

  /// Calls `reader` with each file and its split, and reports the files that cannot be parsed.
  public void readFiles(List<Path> files, BiConsumer<Path, String> reader) {
    for (Path file : files) {
      try {
        reader.accept(file, findSplit(file));
      } catch (AnnotationParseException e) {
        importer.builder.report(e.getIssue());
      }
    }
  }

  /// Infers the split from a suffix as in `instances_val2017.json`, or else from the directories.
  public String findSplit(Path labelFile) {
    String name = NON_SPLIT_WORDS.matcher(ImageCodec.getFileStem(labelFile)).replaceAll("");
    return IntStream.range(0, name.length())
        .filter(start -> start == 0 || "-_. ".indexOf(name.charAt(start - 1)) >= 0)
        .mapToObj(start -> SplitNames.of(name.substring(start)))
        .flatMap(Optional::stream)
        .findFirst()
        .orElseGet(() -> DirectoryScanner.inferSplit(imageResolver.getRoot(), labelFile));
  }

  /// Resolves the image `name` at `line` of `labelFile`, and reports a warning if it is missing.
  public Optional<Path> findImage(Path labelFile, int line, String name, String split) {
    Optional<Path> image = imageResolver.findListedImage(labelFile, name, split);
    if (image.isEmpty()) {
      importer.reportWarning(
          "missing images",
          labelFile,
          line,
          "no such image: " + TextFileReader.abbreviateText(name));
    }
    return image;
  }

  /// Adds `image`, unless an earlier entry added it to `split`.
  ///
  /// @param annotationsForSize returns the annotations for the image's upright size
  public void addImage(
      Path labelFile,
      int line,
      String split,
      Path image,
      Function<ImageSize, ImageAnnotations> annotationsForSize) {
    Set<String> splits = splitsByImage.computeIfAbsent(image, _ -> new HashSet<>());
    if (split.equals(Dataset.ALL) && !splits.isEmpty() && !splits.contains(split)) {
      return;
    }
    if (splits.add(split)) {
      importer.addImage(List.of(split), image, annotationsForSize);
    } else {
      String message =
          "another entry labels %s too, and is used; specify one label file"
              .formatted(image.getFileName());
      importer.reportWarning("images that several files label", labelFile, line, message);
    }
  }
}
