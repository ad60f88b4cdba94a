package org.lotuspick.filesources.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.imaging.ImageCodec;

/// Finds an image's depth file: the one with the same stem, or else the one whose stem differs only
/// in stream tokens, as `depth_0001.npy` does from `color_0001.png`.
final class DepthIndex {
  private static final Pattern FILE_NAME_PATTERN = Pattern.compile("(?is)[^.].*\\.(png|tiff?|npy)");
  private static final Pattern TOKEN_PATTERN = Pattern.compile("\\p{L}+|\\p{N}+");
  private static final Set<String> STREAM_TOKENS =
      Set.of("color", "colour", "rgb", "image", "img", "depth", "aligned", "raw");

  private final RgbdDirectoryLayout layout;
  private final Map<Path, Map<List<String>, List<Path>>> filesByDirectory = new HashMap<>();

  DepthIndex(RgbdDirectoryLayout layout) {
    this.layout = layout;
  }

  /// @param frameName the frame name, as returned by [RgbdDirectoryLayout#getFrameName]
  Path findDepthFile(String frameName) {
    Path expectedFile = layout.getDepthFile(frameName);
    if (Files.exists(expectedFile)) {
      return expectedFile;
    }
    List<Path> candidates =
        filesByDirectory
            .computeIfAbsent(expectedFile.resolveSibling(""), DepthIndex::groupFilesByKey)
            .getOrDefault(getMatchKey(expectedFile), List.of());
    List<Path> exactMatches =
        candidates.stream()
            .filter(
                file -> ImageCodec.getFileStem(file).equals(ImageCodec.getFileStem(expectedFile)))
            .toList();
    List<Path> matches = exactMatches.isEmpty() ? candidates : exactMatches;
    if (matches.size() > 1) {
      throw new BadInputException(
          "%s: no such file, and each of %s matches as this frame's depth file"
              .formatted(expectedFile, matches));
    }
    return matches.isEmpty() ? expectedFile : matches.getFirst();
  }

  /// Lists the depth files that match none of `images`.
  static List<Path> listUnmatchedFiles(Path depthDirectory, List<Path> images) {
    Path imageDirectory = depthDirectory.resolveSibling("images");
    Set<Path> imageKeys =
        images.stream()
            .filter(image -> image.startsWith(imageDirectory))
            .map(image -> getFrameKey(imageDirectory, image))
            .collect(Collectors.toSet());
    try (Stream<Path> files = Files.walk(depthDirectory, FileVisitOption.FOLLOW_LINKS)) {
      return files
          .filter(
              file -> isDepthFile(file) && !imageKeys.contains(getFrameKey(depthDirectory, file)))
          .toList();
    } catch (IOException e) {
      throw BadInputException.of(depthDirectory, e);
    } catch (UncheckedIOException e) {
      throw BadInputException.of(depthDirectory, Objects.requireNonNull(e.getCause()));
    }
  }

  /// A path that is equal for a color image and its depth file.
  private static Path getFrameKey(Path directory, Path file) {
    return directory.relativize(file).resolveSibling(getMatchKey(file).toString());
  }

  private static boolean isDepthFile(Path file) {
    return FILE_NAME_PATTERN.matcher(String.valueOf(file.getFileName())).matches();
  }

  private static Map<List<String>, List<Path>> groupFilesByKey(Path directory) {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(DepthIndex::isDepthFile)
          .sorted()
          .collect(Collectors.groupingBy(DepthIndex::getMatchKey));
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }

  private static List<String> getMatchKey(Path file) {
    return TOKEN_PATTERN
        .matcher(ImageCodec.getFileStem(file).toLowerCase(Locale.ROOT))
        .results()
        .map(MatchResult::group)
        .filter(token -> !STREAM_TOKENS.contains(token))
        .toList();
  }
}
