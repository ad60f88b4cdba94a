package org.lotuspick.data.internal;

import static java.util.Objects.requireNonNull;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.api.data.DatasetIssue.Severity;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.DatasetLoader;
import org.lotuspick.data.DatasetSplitter;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Detects the format, applies the configuration and validates the labels.
@Component
public final class DefaultDatasetLoader implements DatasetLoader {
  /// The maximum number of files that a warning lists; the rest are only counted.
  private static final int MAX_LISTED_FILE_COUNT = 20;

  private final PluginRegistry registry;

  @Activate
  public DefaultDatasetLoader(@Reference PluginRegistry registry) {
    this.registry = registry;
  }

  @Override
  public Dataset open(Path path, Progress progress) {
    return requireValid(read(path, progress), progress);
  }

  @Override
  public ResolvedDataset openForTraining(Path path, DataConfig config, Progress progress) {
    ResolvedDataset resolvedDataset = read(path, config, true, progress);
    Dataset dataset = requireValid(resolvedDataset.dataset(), progress);
    if (dataset.splits().size() == 1) {
      progress.note("no images are held out, so the metrics are computed on the training images");
    } else if (!resolvedDataset.config().trainingSignature().isEmpty()) {
      progress.note("split automatically: " + formatSplitSizes(dataset));
    } else if (config.hasSplitOptions()) {
      progress.note("the dataset has its own validation split, so it is not split again");
    }
    long ignoredLabelCount =
        dataset.training().stream().mapToLong(example -> example.ignored().size()).sum();
    if (ignoredLabelCount > 0) {
      progress.note(
          "crowds, difficult objects and void regions, which training ignores: "
              + ignoredLabelCount);
    }
    return resolvedDataset;
  }

  @Override
  public Dataset openForModel(Path path, Map<String, ?> recipe, Progress progress) {
    DataConfig config = DataConfig.of(recipe);
    if (!config.encoding().equals(StandardCharsets.UTF_8)) {
      progress.note(
          "label files are read as %s; --encoding names another encoding"
              .formatted(config.encoding()));
    }
    Dataset sourceDataset =
        new FormatDetector(registry, path, config.encoding(), progress)
            .readDataset(config.format())
            .dataset();
    Dataset dataset = config.classMapping().applyLeniently(applyCrowdPolicy(sourceDataset, config));
    Optional<String> sourceSplit =
        DatasetSplitter.findSourceSplit(dataset)
            .filter(name -> config.matchesSplitImages(sourceDataset.split(name)));
    if (sourceSplit.isPresent()) {
      dataset = config.splitter().apply(dataset, sourceSplit.get());
      progress.note("split as in the model's run: " + formatSplitSizes(dataset));
    }
    return requireValid(DatasetValidator.validate(dataset), progress);
  }

  @Override
  public Dataset read(Path path, Progress progress) {
    return read(path, DataConfig.of(Map.of()), false, progress).dataset();
  }

  @Override
  public ResolvedDataset read(
      Path path, DataConfig config, boolean shouldSplit, Progress progress) {
    List<String> formats = registry.listNames(DatasetFormat.class);
    if (!config.format().isEmpty() && !formats.contains(config.format())) {
      throw BadInputException.unknown("format", config.format(), formats);
    }
    FormatDetector.DetectedDataset detectedDataset =
        new FormatDetector(registry, path, config.encoding(), progress)
            .readDataset(config.format());
    if (!config.format().isEmpty() && !config.format().equals(detectedDataset.format())) {
      throw new BadInputException(
          "%s: not a dataset in the format %s".formatted(path, config.format()));
    }
    Dataset dataset =
        config.classMapping().apply(applyCrowdPolicy(detectedDataset.dataset(), config));
    DataConfig resolvedConfig = config.withoutSplitOptions();
    Optional<String> sourceSplit =
        DatasetSplitter.findSourceSplit(dataset).filter(_ -> shouldSplit);
    if (sourceSplit.isPresent()) {
      DatasetSplitter splitter =
          config
              .splitter()
              .adjustFractions(requireNonNull(dataset.splits().get(sourceSplit.get())));
      dataset = splitter.apply(dataset, sourceSplit.get());
      if (dataset.splits().size() > 1) {
        resolvedConfig = config.withResolvedSplit(splitter, dataset.training());
      }
    }
    return new ResolvedDataset(
        detectedDataset.format(), DatasetValidator.validate(dataset), resolvedConfig);
  }

  @Override
  public Dataset requireValid(Dataset dataset, Progress progress) {
    List<DatasetIssue> errors =
        dataset.problems().stream().filter(issue -> issue.severity() == Severity.ERROR).toList();
    if (!errors.isEmpty()) {
      String suffix = " (and %d more, which 'data' lists)".formatted(errors.size() - 1);
      throw new BadInputException(
          errors.getFirst().formatMessage() + (errors.size() > 1 ? suffix : ""));
    }
    if (dataset.splits().values().stream().allMatch(List::isEmpty)) {
      List<DatasetIssue> issues = dataset.problems();
      String cause = issues.isEmpty() ? "" : " (%s)".formatted(issues.getFirst().formatMessage());
      throw new BadInputException(dataset.source() + ": no images found" + cause);
    }
    groupIssuesByKind(dataset, Severity.WARNING)
        .forEach((kind, issues) -> progress.note(formatSummary(kind, issues)));
    StringJoiner notices = new StringJoiner("; ");
    groupIssuesByKind(dataset, Severity.NOTICE)
        .forEach((kind, issues) -> notices.add(kind + ": " + issues.size()));
    if (notices.length() > 0) {
      progress.note(notices + " ('data' lists them)");
    }
    return dataset;
  }

  private static Dataset applyCrowdPolicy(Dataset dataset, DataConfig config) {
    UnaryOperator<Label> crowdToObject =
        label -> label.kind() == Label.Kind.CROWD ? label.as(Label.Kind.OBJECT) : label;
    return config.crowdsAreObjects()
        ? dataset.mapPhotos(
            example -> example.withMarks(example.marks().stream().map(crowdToObject).toList()))
        : dataset;
  }

  private static Map<String, List<DatasetIssue>> groupIssuesByKind(
      Dataset dataset, Severity severity) {
    return dataset.problems().stream()
        .filter(issue -> issue.severity() == severity)
        .collect(
            Collectors.groupingBy(DatasetIssue::kind, LinkedHashMap::new, Collectors.toList()));
  }

  private static String formatSummary(String kind, List<DatasetIssue> issues) {
    if (issues.size() == 1) {
      return "%s: 1 (%s)".formatted(kind, issues.getFirst().formatMessage());
    }
    String fileList =
        issues.stream()
            .limit(MAX_LISTED_FILE_COUNT)
            .map(issue -> issue.file().toString())
            .distinct()
            .collect(Collectors.joining(", "));
    int omittedCount = issues.size() - MAX_LISTED_FILE_COUNT;
    String overflowSuffix = omittedCount > 0 ? " and %d more".formatted(omittedCount) : "";
    return "%s: %d (%s%s)".formatted(kind, issues.size(), fileList, overflowSuffix);
  }

  private static String formatSplitSizes(Dataset dataset) {
    return dataset.splits().entrySet().stream()
        .map(split -> "%s %d".formatted(split.getKey(), split.getValue().size()))
        .collect(Collectors.joining(", ", "", " images"));
  }
}
