package org.lotuspick.commands.research.internal;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetIssue;
import org.lotuspick.data.DatasetStatistics;
import org.lotuspick.shell.Printable;
import org.lotuspick.shell.TextTable;
import org.lotuspick.support.geometry.ObjectSizeThresholds;

/// The result of the `data` command.
///
/// @param total the counts over all splits; an image in several splits is counted once
/// @param sheets the paths of the visualization files
public record DatasetReport(
    String format,
    List<String> classes,
    @JsonUnwrapped DatasetStatistics total,
    Map<String, DatasetStatistics> splits,
    List<Issue> problems,
    List<String> sheets)
    implements Printable {
  /// The serialized form of a [DatasetIssue].
  ///
  /// @param line null if the issue applies to the whole file
  public record Issue(
      String severity, String kind, String file, @Nullable Integer line, String message) {
    static Issue of(DatasetIssue issue) {
      return new Issue(
          issue.severity().name().toLowerCase(Locale.ROOT),
          issue.kind(),
          issue.file().toString(),
          issue.line() > 0 ? issue.line() : null,
          issue.message());
    }
  }

  static DatasetReport of(String format, Dataset dataset, List<Path> visualizationFiles) {
    Map<String, DatasetStatistics> splits = new LinkedHashMap<>();
    for (var split : dataset.splits().entrySet()) {
      splits.put(split.getKey(), DatasetStatistics.of(dataset.classes(), split.getValue()));
    }
    return new DatasetReport(
        format,
        dataset.classes(),
        DatasetStatistics.of(dataset.classes(), dataset.split(Dataset.ALL)),
        splits,
        dataset.problems().stream()
            .sorted(Comparator.comparing(DatasetIssue::severity).thenComparing(DatasetIssue::kind))
            .map(Issue::of)
            .toList(),
        visualizationFiles.stream().map(Path::toString).toList());
  }

  /// Prints the issues first, most severe last, so that the summary stays on the screen.
  @Override
  public String text() {
    StringJoiner issueLines = new StringJoiner("\n");
    Map<String, Integer> countsByKind = new LinkedHashMap<>();
    for (Issue issue : problems) {
      String location = issue.file() + (issue.line() == null ? "" : ":" + issue.line());
      issueLines.add(String.join(": ", location, issue.severity(), issue.message()));
      countsByKind.merge(issue.severity() + ": " + issue.kind(), 1, Integer::sum);
    }
    StringJoiner countLines = new StringJoiner("\n").setEmptyValue("no problems");
    countsByKind.forEach((kind, issueCount) -> countLines.add(kind + ": " + issueCount));
    return Stream.of(
            issueLines.toString(),
            formatSplitTable(),
            total.instances().isEmpty() ? "" : formatClassTable(),
            formatNotes(),
            countLines.toString(),
            String.join("\n", sheets))
        .filter(block -> !block.isEmpty())
        .collect(Collectors.joining("\n\n"));
  }

  private String formatSplitTable() {
    TextTable table = new TextTable("split", "images", "background", "objects", "masks");
    BiConsumer<String, DatasetStatistics> addRow =
        (name, counts) -> {
          int objectCount = DatasetStatistics.sumCounts(counts.instances());
          table.addRow(name, counts.images(), counts.background(), objectCount, counts.outlined());
        };
    splits.forEach(addRow);
    if (splits.size() > 1) {
      addRow.accept("total", total);
    }
    return table.toString();
  }

  private String formatClassTable() {
    List<String> headings = new ArrayList<>(List.of("class"));
    headings.addAll(splits.keySet());
    ObjectSizeThresholds.BIN_NAMES.forEach(bin -> headings.add(bin + " box"));
    ObjectSizeThresholds.BIN_NAMES.stream()
        .filter(_ -> total.outlined() > 0)
        .forEach(bin -> headings.add(bin + " mask"));
    TextTable table = new TextTable(headings.toArray(String[]::new));
    for (String name : total.instances().keySet()) {
      List<Object> cells = new ArrayList<>(List.of(name));
      splits.values().forEach(split -> cells.add(split.instances().getOrDefault(name, 0)));
      for (var sizeCounts : List.of(total.boxScales(), total.maskScales())) {
        ObjectSizeThresholds.BIN_NAMES.forEach(
            bin -> cells.add(sizeCounts.getOrDefault(name, Map.of()).getOrDefault(bin, 0)));
      }
      table.addRow(cells.subList(0, headings.size()).toArray());
    }
    return table.toString();
  }

  private String formatNotes() {
    List<String> unusedClasses =
        classes.stream().filter(name -> !total.instances().containsKey(name)).toList();
    int difficultCount = DatasetStatistics.sumCounts(total.difficult());
    int crowdCount = DatasetStatistics.sumCounts(total.crowds());
    return Stream.of(
            format.isEmpty() ? "" : "format: " + format,
            unusedClasses.isEmpty()
                ? ""
                : "classes without objects: " + String.join(", ", unusedClasses),
            difficultCount + crowdCount + total.voids() == 0
                ? ""
                : "ignored in training: %d difficult objects, %d crowds, %d void regions"
                    .formatted(difficultCount, crowdCount, total.voids()),
            splits.containsKey(Dataset.VALIDATION) || total.instances().isEmpty()
                ? ""
                : "no validation split: train holds out images, and --validation 0.2 shows how many")
        .filter(line -> !line.isEmpty())
        .collect(Collectors.joining("\n"));
  }
}
