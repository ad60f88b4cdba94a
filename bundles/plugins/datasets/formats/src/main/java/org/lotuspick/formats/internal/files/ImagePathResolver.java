package org.lotuspick.formats.internal.files;

import static org.lotuspick.formats.internal.files.DirectoryScanner.getDirectory;
import static org.lotuspick.formats.internal.files.DirectoryScanner.inferSplit;

import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.imaging.ImageCodec;

/// Resolves the image that a label file refers to. The declared path is only a hint: it often comes
/// from another machine, or predates a renaming of the images.
public final class ImagePathResolver {
  private static final String LABEL_DIRECTORY_NAME = "annotations?|anns?|labels?|xmls?|jsons?";

  /// Names of directories that only group files by type.
  private static final Pattern GENERIC_DIRECTORY_NAME =
      Pattern.compile(
          "\\.?|default|(jpeg)?images?|imgs?|photos|pictures|segmentationobject|"
              + LABEL_DIRECTORY_NAME);

  /// VOC's masks have the names of their images.
  private static final Pattern MASK_DIRECTORY = Pattern.compile("(^|/)Segmentation(Object|Class)/");

  private final Path root;
  private final List<Path> files;
  private final Map<String, List<Path>> imagesByPathKey;
  private final Map<String, List<Path>> imagesByStem;
  private final Map<String, List<Path>> imagesByUploadKey;

  /// The Label Studio upload name of each image that was resolved by its original name.
  private final Map<Path, String> uploadNames = new HashMap<>();

  /// Indexes the dataset at `path`, which is its root directory, its label directory or a file.
  public ImagePathResolver(Path path) {
    Path directory =
        (Files.isDirectory(path) ? path : getDirectory(path)).toAbsolutePath().normalize();
    boolean isLabelDirectory =
        DirectoryScanner.getNormalizedName(directory).matches(LABEL_DIRECTORY_NAME);
    root = isLabelDirectory ? getDirectory(directory) : directory;
    files = DirectoryScanner.listFilesRecursively(root);
    List<Path> images = streamImages().toList();
    imagesByPathKey = groupByKey(images, image -> toPathKey(relativizePath(image)));
    imagesByStem = groupByKey(images, image -> toStemKey(image.toString()));
    imagesByUploadKey =
        groupByKey(images, image -> UploadNames.toKey(ImageCodec.getFileStem(image)));
  }

  private static Map<String, List<Path>> groupByKey(List<Path> images, Function<Path, String> key) {
    return images.stream().collect(Collectors.groupingBy(key));
  }

  /// The path of `file` relative to the root, with forward slashes.
  public String relativizePath(Path file) {
    return DirectoryScanner.getRelativePath(root, file);
  }

  /// The dataset root. Like all paths that this class returns, it is absolute.
  public Path getRoot() {
    return root;
  }

  /// The files with `extension` at or below `searchPath`.
  public List<Path> listFiles(Path searchPath, String extension) {
    Path absoluteSearchPath = searchPath.toAbsolutePath().normalize();
    return files.stream()
        .filter(file ->
            DirectoryScanner.hasExtension(file, extension) && file.startsWith(absoluteSearchPath))
        .toList();
  }

  public Stream<Path> streamImages() {
    return files.stream()
        .filter(ImageCodec::isImage)
        .filter(file -> !MASK_DIRECTORY.matcher(relativizePath(file)).find());
  }

  /// Resolves the image of a per-image label file. An image with the same stem takes precedence.
  public Optional<Path> findImageForLabelFile(Path labelFile, String declaredPath) {
    String labelStem = ImageCodec.getFileStem(labelFile);
    // Some tools name the label file of a.jpg a.jpg.json.
    String name =
        ImageCodec.isImage(getDirectory(labelFile).resolve(labelStem))
            ? labelStem
            : labelStem + "." + getImageExtension(declaredPath);
    String split = inferSplit(root, labelFile);
    return findInDirectory(getDirectory(labelFile), name)
        .or(() -> resolveRelativeToFile(labelFile, declaredPath))
        .or(() -> findByStem(name, split, labelFile))
        .or(() -> findListedImage(labelFile, declaredPath, split));
  }

  /// Resolves an image that `labelFile` lists for `split`.
  public Optional<Path> findListedImage(Path labelFile, String declaredPath, String split) {
    return resolveRelativeToFile(labelFile, declaredPath)
        .or(() -> findInDirectory(getDirectory(labelFile), split + "/" + declaredPath))
        .or(() -> findInDirectory(getDirectory(labelFile), declaredPath))
        .or(() -> findByStem(declaredPath, split, labelFile))
        .or(() -> resolveExistingImage(root, declaredPath))
        .or(() -> findOriginal(labelFile, declaredPath));
  }

  /// Finds the original of an image that Label Studio renamed on upload. By default, its export
  /// contains no images.
  private Optional<Path> findOriginal(Path labelFile, String declaredPath) {
    String uploadName = splitPath(declaredPath).getLast();
    List<Path> candidates =
        UploadNames.listOriginalKeys(stripImageExtension(uploadName)).stream()
            .map(key -> imagesByUploadKey.getOrDefault(key, List.of()))
            .filter(images -> !images.isEmpty())
            .findFirst()
            .orElse(List.of());
    for (Path image : candidates) {
      String previousUploadName = uploadNames.putIfAbsent(image, uploadName);
      if (candidates.size() > 1
          || (previousUploadName != null && !previousUploadName.equals(uploadName))) {
        throw new BadInputException(UploadNames.describeAmbiguity(labelFile, image));
      }
    }
    return candidates.stream().findFirst();
  }

  /// Normalizes `path` to a lookup key, without its extension and generic directory names.
  public static String toPathKey(String path) {
    List<String> segments = splitPath(path);
    StringBuilder key = new StringBuilder();
    for (String segment : segments.subList(0, segments.size() - 1)) {
      if (!GENERIC_DIRECTORY_NAME.matcher(ClassNames.toKey(segment)).matches()) {
        key.append(ClassNames.toKey(Dataset.splitName(segment))).append('/');
      }
    }
    return key + toStemKey(path);
  }

  private static String toStemKey(String path) {
    return stripImageExtension(ClassNames.toKey(splitPath(path).getLast()));
  }

  private Optional<Path> findInDirectory(Path directory, String declaredPath) {
    String key = toPathKey(relativizePath(directory) + "/" + declaredPath);
    return selectBestMatch(imagesByPathKey.getOrDefault(key, List.of()), declaredPath, directory);
  }

  private Optional<Path> findByStem(String declaredPath, String split, Path labelFile) {
    List<Path> images = imagesByStem.getOrDefault(toStemKey(declaredPath), List.of());
    // A label file outside any split directory may match a uniquely named image of another split.
    if (!split.equals(Dataset.ALL)
        && !(images.size() == 1 && inferSplit(root, labelFile).equals(Dataset.ALL))) {
      Set<String> allowedSplits = Set.of(Dataset.ALL, split);
      images =
          images.stream().filter(image -> allowedSplits.contains(inferSplit(root, image))).toList();
    }
    return selectBestMatch(images, declaredPath, getDirectory(labelFile));
  }

  /// Ranks by common suffix with `declaredPath`, then by common prefix with `labelDirectory`.
  private static Optional<Path> selectBestMatch(
      List<Path> candidates, String declaredPath, Path labelDirectory) {
    if (candidates.size() < 2) {
      return candidates.stream().findFirst();
    }
    List<String> declaredSegments = splitPath(ClassNames.toKey(declaredPath)).reversed();
    List<String> directorySegments = splitPath(labelDirectory.toString());
    Comparator<Path> bySuffix =
        Comparator.comparingInt(image ->
            getCommonPrefixLength(
                declaredSegments, splitPath(ClassNames.toKey(image.toString())).reversed()));
    Comparator<Path> byPrefix =
        Comparator.comparingInt(
            image -> getCommonPrefixLength(directorySegments, splitPath(image.toString())));
    return candidates.stream()
        .max(bySuffix.thenComparing(byPrefix).thenComparingInt(image -> -image.getNameCount()));
  }

  private static int getCommonPrefixLength(List<String> a, List<String> b) {
    int mismatchIndex = Arrays.mismatch(a.toArray(), b.toArray());
    return mismatchIndex < 0 ? a.size() : mismatchIndex;
  }

  private static Optional<Path> resolveRelativeToFile(Path labelFile, String declaredPath) {
    return splitPath(declaredPath).getFirst().isEmpty()
        ? Optional.empty()
        : resolveExistingImage(getDirectory(labelFile), declaredPath);
  }

  private static Optional<Path> resolveExistingImage(Path directory, String declaredPath) {
    try {
      return Optional.of(directory.resolve(declaredPath.replace('\\', '/')).normalize())
          .filter(image -> ImageCodec.isImage(image) && Files.isRegularFile(image));
    } catch (InvalidPathException _) {
      return Optional.empty();
    }
  }

  private static List<String> splitPath(String path) {
    return List.of(path.replace('\\', '/').split("/", -1));
  }

  private static String getImageExtension(String name) {
    String extension = name.substring(name.lastIndexOf('.') + 1);
    return ImageCodec.isImageName("a." + extension) ? extension : "jpg";
  }

  private static String stripImageExtension(String name) {
    return ImageCodec.isImageName(name) ? name.substring(0, name.lastIndexOf('.')) : name;
  }
}
