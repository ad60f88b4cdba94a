package org.lotuspick.filesources.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.ImageFiles;
import org.lotuspick.support.io.Output;

/// A stream of one frame per image file under a path, in natural order (`9` before `10`). Every
/// skipped image file is reported in a notice.
final class ImageFileStream implements FrameStream {
  private static final Pattern NUMBER_PATTERN = Pattern.compile("\\d{1,19}");
  private static final Pattern JPEG_NAME_PATTERN = Pattern.compile("(?is).*\\.jpe?g");
  private static final int MAX_LISTED_FILES = 10;

  private final List<String> notices = new ArrayList<>();
  private final Iterator<Path> imageFiles;
  private final Function<Path, Frame> frameReader;

  /// @param imageDirectory `root`, or its subdirectory that contains the color images
  ImageFileStream(Path root, Path imageDirectory, Function<Path, Frame> frameReader) {
    this.frameReader = frameReader;
    imageFiles =
        (Files.isDirectory(root) ? listImages(root, imageDirectory) : List.of(root)).iterator();
  }

  @Override
  public boolean live() {
    return false;
  }

  @Override
  public Optional<Frame> next(Duration timeout) {
    if (ended()) {
      return Optional.empty();
    }
    Path file = imageFiles.next();
    if (isJpeg(file)) {
      ImageCodec.readSize(file, issue -> notices.add(issue.formatMessage()));
    }
    return Optional.of(frameReader.apply(file));
  }

  @Override
  public List<String> takeNotices() {
    List<String> pendingNotices = List.copyOf(notices);
    notices.clear();
    return pendingNotices;
  }

  @Override
  public boolean ended() {
    return !imageFiles.hasNext();
  }

  @Override
  public void close() {}

  private List<Path> listImages(Path root, Path imageDirectory) {
    List<Path> depthDirectories = new ArrayList<>();
    ImageFiles files =
        ImageFiles.list(
            root, path -> RgbdDirectoryLayout.isDepthDirectory(path) && depthDirectories.add(path));
    List<Path> images = new ArrayList<>(files.images());
    reportSkippedFiles(files.unsupportedFiles(), "files in an unsupported image format");
    reportSkippedFiles(List.copyOf(files.errorsByPath().keySet()), "inaccessible paths");
    for (Path directory : depthDirectories) {
      reportSkippedFiles(
          DepthIndex.listUnmatchedFiles(directory, images), "depth files without a color image");
    }
    excludeImages(
        images,
        file -> !root.equals(imageDirectory) && !file.startsWith(imageDirectory),
        "images outside " + imageDirectory);
    // Otherwise a second run with --out inside the source would process the first run's output.
    Predicate<Path> isOutputImage = file -> isJpeg(file) && Output.isSigned(file);
    if (!images.stream().allMatch(isOutputImage)) {
      excludeImages(images, isOutputImage, "output images of LotusPick");
    }
    if (images.isEmpty()) {
      notices.addFirst(imageDirectory + ": the directory contains no images");
      throw new BadInputException(String.join("; ", notices));
    }
    return sortNaturally(images);
  }

  private void excludeImages(List<Path> images, Predicate<Path> isExcluded, String description) {
    List<Path> excludedFiles = new ArrayList<>();
    images.removeIf(file -> isExcluded.test(file) && excludedFiles.add(file));
    reportSkippedFiles(excludedFiles, description);
  }

  private void reportSkippedFiles(List<Path> files, String description) {
    if (!files.isEmpty()) {
      Stream<String> names =
          sortNaturally(files).stream().limit(MAX_LISTED_FILES).map(Path::toString);
      String suffix = files.size() > MAX_LISTED_FILES ? ", ...)" : ")";
      notices.add(
          description
              + ", skipped: "
              + files.size()
              + names.collect(Collectors.joining(", ", " (", suffix)));
    }
  }

  private static boolean isJpeg(Path file) {
    return JPEG_NAME_PATTERN.matcher(file.toString()).matches();
  }

  private static List<Path> sortNaturally(List<Path> files) {
    return files.stream()
        .map(file -> Map.entry(padNumbers(file), file))
        .sorted(Map.Entry.<String, Path>comparingByKey().thenComparing(Map.Entry::getValue))
        .map(Map.Entry::getValue)
        .toList();
  }

  private static String padNumbers(Path file) {
    return NUMBER_PATTERN
        .matcher(file.toString())
        .replaceAll(number -> "0".repeat(19 - number.group().length()) + number.group());
  }
}
