package org.lotuspick.data;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.data.ClassNames;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.api.part.Options;
import org.lotuspick.imaging.ImageCodec;

/// Splits a dataset that has no validation split. An image's hash value in `[0, 1)` depends only on
/// the seed and its name, so it is stable when images are added, moved or converted.
///
/// @param validationFraction images whose hash value is below this go to the validation split
/// @param testFraction images whose hash value is at least 1 minus this go to the test split
/// @param group what shares a hash value: `photo`, `folder`, or a regex to find in image names
public record DatasetSplitter(
    double validationFraction, double testFraction, int seed, String group) {

  private static final String GROUP_BY_IMAGE = "photo";
  private static final String GROUP_BY_DIRECTORY = "folder";

  /// A dataset with fewer images is not split.
  private static final int MIN_IMAGE_COUNT = 5;

  /// Roboflow's augmented copies of an image differ only in this suffix.
  private static final Pattern AUGMENTED_COPY_SUFFIX = Pattern.compile("\\.rf\\.\\p{Alnum}+$");

  static final OptionSpec<Double> VALIDATION_FRACTION =
      OptionSpec.number(
              "validation",
              0,
              1,
              "The fraction held out from a dataset that has no validation split.")
          .withDefault(0.2);
  static final OptionSpec<Double> TEST_FRACTION =
      OptionSpec.number("test", 0, 1, "The fraction held out as a test split.").withDefault(0.0);
  static final OptionSpec<Integer> SEED =
      OptionSpec.integer("seed", 0, Integer.MAX_VALUE, "The random seed of the split.")
          .withDefault(0);
  static final OptionSpec<String> GROUP =
      OptionSpec.text(
              "group",
              "What stays in one split: photo, folder, or a regular expression's match in file names.")
          .withDefault(GROUP_BY_IMAGE);

  static DatasetSplitter of(Options options) {
    DatasetSplitter splitter =
        new DatasetSplitter(
            options.get(VALIDATION_FRACTION),
            options.get(TEST_FRACTION),
            options.get(SEED),
            options.get(GROUP));
    if (splitter.validationFraction + splitter.testFraction >= 1) {
      throw new BadInputException("data.validation and data.test leave no images to train on");
    }
    try {
      Pattern.compile(splitter.group);
    } catch (PatternSyntaxException e) {
      throw options.invalid(
          GROUP, "photo, folder or a regular expression (" + e.getDescription() + ")");
    }
    return splitter;
  }

  Map<String, Object> toMap() {
    return Map.of(
        "validation", validationFraction, "test", testFraction, "seed", seed, "group", group);
  }

  /// The name of the split to take images from; empty if the dataset is already split.
  public static Optional<String> findSourceSplit(Dataset dataset) {
    Set<String> splitNames = dataset.splits().keySet();
    if (splitNames.size() == 1) {
      return splitNames.stream().findFirst();
    }
    return Stream.of(Dataset.TRAINING, Dataset.ALL)
        .filter(name -> splitNames.contains(name) && !splitNames.contains(Dataset.VALIDATION))
        .findFirst();
  }

  /// Adjusts the fractions minimally so that training and each requested split get at least one
  /// group of `examples`. Both fractions become 0 if there are too few images.
  public DatasetSplitter adjustFractions(List<Example> examples) {
    Pattern pattern = Pattern.compile(group);
    boolean isPatternGroup = !group.equals(GROUP_BY_IMAGE) && !group.equals(GROUP_BY_DIRECTORY);
    if (isPatternGroup
        && examples.stream().noneMatch(example -> pattern.matcher(getStem(example)).find())) {
      throw new BadInputException(
          "data.group: '%s' matches no image name; specify photo, folder or a regular expression"
              .formatted(group));
    }
    double[] hashValues =
        examples.stream()
            .mapToDouble(example -> computeHashValue(example, pattern))
            .distinct()
            .sorted()
            .toArray();
    int minGroupCount = 1 + (validationFraction > 0 ? 1 : 0) + (testFraction > 0 ? 1 : 0);
    if (examples.size() < MIN_IMAGE_COUNT) {
      return new DatasetSplitter(0, 0, seed, group);
    }
    if (hashValues.length < minGroupCount) {
      throw new BadInputException(
          "data.group: '%s' yields too few groups to split: %d"
              .formatted(group, hashValues.length));
    }
    int hashCount = hashValues.length;
    long validationCount = Arrays.stream(hashValues).filter(x -> x < validationFraction).count();
    long testCount = Arrays.stream(hashValues).filter(x -> x >= 1 - testFraction).count();
    int newValidationCount =
        validationFraction > 0 ? Math.clamp(validationCount, 1, hashCount - minGroupCount + 1) : 0;
    int newTestCount =
        testFraction > 0 ? Math.clamp(testCount, 1, hashCount - newValidationCount - 1) : 0;
    IntToDoubleFunction boundaryBefore = i -> (hashValues[i - 1] + hashValues[i]) / 2;
    return new DatasetSplitter(
        newValidationCount == validationCount
            ? validationFraction
            : boundaryBefore.applyAsDouble(newValidationCount),
        newTestCount == testCount
            ? testFraction
            : 1 - boundaryBefore.applyAsDouble(hashCount - newTestCount),
        seed,
        group);
  }

  /// Partitions `sourceSplit`. If `validationFraction` is 0, validation uses the training images.
  public Dataset apply(Dataset dataset, String sourceSplit) {
    if (validationFraction == 0 && testFraction == 0 && dataset.splits().size() == 1) {
      return dataset;
    }
    Pattern pattern = Pattern.compile(group);
    SequencedMap<String, List<Example>> splits = new LinkedHashMap<>();
    List<Example> trainingExamples = new ArrayList<>();
    splits.put(Dataset.TRAINING, trainingExamples);
    splits.put(Dataset.VALIDATION, validationFraction > 0 ? new ArrayList<>() : trainingExamples);
    for (var split : dataset.splits().entrySet()) {
      for (Example example : split.getValue()) {
        boolean isSource = split.getKey().equals(sourceSplit);
        String name = isSource ? selectSplit(computeHashValue(example, pattern)) : split.getKey();
        splits.computeIfAbsent(name, _ -> new ArrayList<>()).add(example);
      }
    }
    splits.replaceAll((_, examples) -> List.copyOf(examples));
    return dataset.withSplits(splits);
  }

  private String selectSplit(double hashValue) {
    return hashValue < validationFraction
        ? Dataset.VALIDATION
        : hashValue >= 1 - testFraction ? Dataset.TEST : Dataset.TRAINING;
  }

  private double computeHashValue(Example example, Pattern pattern) {
    String key = seed + "/" + ClassNames.toKey(getGroupKey(example, pattern));
    return (ContentHashes.hashString(key) >>> 11) * 0x1p-53;
  }

  private String getGroupKey(Example example, Pattern pattern) {
    if (group.equals(GROUP_BY_DIRECTORY)) {
      // In clip-1/images/0001.jpg, the parent of the images directory identifies the clip.
      Path directory = requireNonNull(example.image().toAbsolutePath().normalize().getParent());
      boolean isImagesDirectory =
          String.valueOf(directory.getFileName()).matches("(?i)(jpeg)?images");
      return String.valueOf(
          (isImagesDirectory ? requireNonNull(directory.getParent()) : directory).getFileName());
    }
    Matcher matcher = pattern.matcher(getStem(example));
    if (group.equals(GROUP_BY_IMAGE) || !matcher.find()) {
      return AUGMENTED_COPY_SUFFIX.matcher(getStem(example)).replaceFirst("");
    }
    return matcher.groupCount() > 0 && matcher.group(1) != null
        ? matcher.group(1)
        : matcher.group();
  }

  private static String getStem(Example example) {
    return ImageCodec.getFileStem(example.image());
  }
}
