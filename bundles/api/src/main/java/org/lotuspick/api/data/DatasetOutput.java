package org.lotuspick.api.data;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;

/// The output directory of a dataset. It never overwrites a file.
public final class DatasetOutput {
  private final Path directory;
  private final boolean initiallyEmpty;
  private final boolean forCorrection;
  private final Charset encoding;
  private final Set<String> usedStems = new HashSet<>();
  private final Map<Path, Set<String>> fileNamesByDirectory = new HashMap<>();
  private final List<Path> skippedFiles = new ArrayList<>();
  private final Map<String, Integer> lossCounts = new LinkedHashMap<>();
  private int writtenFileCount;

  private DatasetOutput(Path directory, boolean forCorrection, Charset encoding) {
    this.encoding = encoding;
    this.forCorrection = forCorrection;
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new BadInputException(directory + ": exists and is not a directory");
    }
    this.directory = directory.toAbsolutePath().normalize();
    initiallyEmpty = listFileNames(this.directory).isEmpty();
  }

  /// Creates the output for a complete dataset.
  ///
  /// @throws BadInputException if `directory` exists and is not empty
  public static DatasetOutput forCopy(Path directory) {
    DatasetOutput output = new DatasetOutput(directory, false, StandardCharsets.UTF_8);
    if (!output.initiallyEmpty) {
      throw new BadInputException(
          directory + ": the directory is not empty; choose a new output directory");
    }
    return output;
  }

  /// Creates the output for labels to be corrected in a labeling tool; `directory` may have files.
  public static DatasetOutput forCorrection(Path directory) {
    return forCorrection(directory, StandardCharsets.UTF_8);
  }

  /// As [#forCorrection(Path)], for a `directory` whose existing text files are in `encoding`.
  public static DatasetOutput forCorrection(Path directory, Charset encoding) {
    return new DatasetOutput(directory, true, encoding);
  }

  /// The encoding of the text files that were already in the output directory.
  public Charset getExistingEncoding() {
    return encoding;
  }

  /// Whether the labels are for a labeling tool, which may require additional files.
  public boolean isForCorrection() {
    return forCorrection;
  }

  /// The absolute path of the output directory.
  public Path folder() {
    return directory;
  }

  /// Whether the output directory was initially empty.
  public boolean isFresh() {
    return initiallyEmpty;
  }

  /// Copies the images of `dataset` to the image directories of `writer`, preserving
  /// subdirectories, and writes the labels.
  public void copy(Dataset dataset, DatasetWriter writer, Progress progress) {
    long totalCount = dataset.splits().values().stream().mapToLong(List::size).sum();
    long completedCount = 0;
    SequencedMap<String, List<Example>> splits = new LinkedHashMap<>();
    for (var split : dataset.splits().entrySet()) {
      Path sourceDirectory = findCommonDirectory(split.getValue());
      Path targetDirectory = directory.resolve(writer.photoFolder(split.getKey()));
      List<Example> copiedExamples = new ArrayList<>();
      for (Example example : split.getValue()) {
        Path sourcePath = example.image().toAbsolutePath().normalize();
        Path copiedPath =
            addPhoto(
                targetDirectory.resolve(sourceDirectory.relativize(sourcePath)), read(sourcePath));
        copiedExamples.add(
            new Example(copiedPath, example.width(), example.height(), example.marks()));
        progress.advance("copying images", ++completedCount, totalCount, "");
      }
      splits.put(split.getKey(), copiedExamples);
    }
    writer.write(dataset.withSplits(splits), this);
  }

  /// Stores an image, unless an identical file exists. If another image has the same file stem, a
  /// numeric suffix is appended.
  ///
  /// @return the path of the stored image
  public Path addPhoto(Path requestedPath, byte[] bytes) {
    String fileName = String.valueOf(requestedPath.getFileName());
    int extensionIndex = fileName.contains(".") ? fileName.lastIndexOf('.') : fileName.length();
    for (int suffixNumber = 1; ; suffixNumber++) {
      String stem =
          fileName.substring(0, extensionIndex) + (suffixNumber == 1 ? "" : "-" + suffixNumber);
      Path file = requestedPath.resolveSibling(stem + fileName.substring(extensionIndex));
      boolean fileExists = Files.exists(file, LinkOption.NOFOLLOW_LINKS);
      if ((!fileExists || Arrays.equals(read(file), bytes))
          && usedStems.add(ClassNames.toKey(requestedPath.resolveSibling(stem).toString()))) {
        if (!fileExists) {
          AtomicFile.create(file, out -> out.write(bytes));
        }
        return file;
      }
    }
  }

  /// Writes `text` as UTF-8, unless a file of that name exists (compared case-insensitively).
  public void write(Path file, String text) {
    write(file, out -> out.write(text.getBytes(StandardCharsets.UTF_8)));
  }

  /// Writes `content`, unless a file of that name exists (compared case-insensitively).
  public void write(Path file, AtomicFile.Content content) {
    Set<String> existingNames =
        fileNamesByDirectory.computeIfAbsent(file.resolveSibling(""), DatasetOutput::listFileNames);
    if (existingNames.add(ClassNames.toKey(String.valueOf(file.getFileName())))) {
      AtomicFile.create(file, content);
      writtenFileCount++;
    } else {
      skippedFiles.add(file);
    }
  }

  /// Counts one item that the format cannot represent.
  ///
  /// @param lossKind a short, constant description, such as `outlines, written as their boxes`
  public void lose(String lossKind) {
    lossCounts.merge(lossKind, 1, Integer::sum);
  }

  /// The number of unrepresentable items of each kind.
  public Map<String, Integer> losses() {
    return Collections.unmodifiableMap(lossCounts);
  }

  /// The number of files written, excluding images.
  public int written() {
    return writtenFileCount;
  }

  /// The files that were skipped because they already existed.
  public List<Path> kept() {
    return List.copyOf(skippedFiles);
  }

  private static Path findCommonDirectory(List<Example> examples) {
    return examples.stream()
        .map(example -> example.image().toAbsolutePath().normalize().resolveSibling(""))
        .reduce((commonDirectory, nextDirectory) -> {
          while (!nextDirectory.startsWith(commonDirectory)
              && commonDirectory.getParent() != null) {
            commonDirectory = commonDirectory.getParent();
          }
          return commonDirectory;
        })
        .orElse(Path.of(""));
  }

  /// Reads all bytes of the image `file`.
  public static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  private static Set<String> listFileNames(Path directory) {
    if (!Files.isDirectory(directory)) {
      return new HashSet<>();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> ClassNames.toKey(String.valueOf(file.getFileName())))
          .collect(Collectors.toCollection(HashSet::new));
    } catch (IOException e) {
      throw BadInputException.of(directory, e);
    }
  }
}
