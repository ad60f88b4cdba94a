package org.lotuspick.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.evaluation.DetectionMatch;
import org.lotuspick.evaluation.TrainingOverlap;
import org.lotuspick.report.ReportData.VariantResults;
import org.lotuspick.runs.EnvironmentInfo;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunRecord;
import tools.jackson.databind.json.JsonMapper;

/// Defines the content and order of the sections of a report.
record ReportBuilder(ReportData reportData, GalleryBuilder galleryBuilder) {
  private static final String THRESHOLD_NOTE =
      "Confidence threshold %s, IoU threshold 0.5; mask IoU if masks are available. "
          .formatted(DetectionMatch.CONFIDENCE_THRESHOLD);

  /// Returns the overall metrics tables of each test set.
  List<ReportTable> buildSummaryTables() {
    return reportData.testSets().stream()
        .flatMap(testSet -> buildMetricTables(testSet, MetricGrouping.OVERALL).stream())
        .toList();
  }

  List<Section> buildSections() {
    List<String> testSets =
        reportData.testSets().stream()
            .filter(testSet -> !reportData.getEvaluatedVariants(testSet).isEmpty())
            .toList();
    List<Section> sections = new ArrayList<>();
    testSets.forEach(testSet -> sections.add(buildMetricsSection(testSet)));
    Collections.addAll(sections, buildCostSection(), buildTrainingSection());
    for (String testSet : testSets) {
      sections.addAll(buildDetailSections(testSet));
      sections.addAll(buildGallerySections(testSet));
    }
    sections.add(buildMetadataSection());
    sections.removeIf(Section::isEmpty);
    return sections;
  }

  private Section buildMetricsSection(String testSet) {
    MetricCharts charts = createMetricCharts(testSet);
    EvaluationRecord firstEvaluation =
        reportData.getEvaluatedVariants(testSet).getFirst().getEvaluations(testSet).getFirst();
    boolean isSameDataset = firstEvaluation.datasetPath().equals(reportData.datasetPath());
    String note =
        "%s images%s. P, R and F1 are at the confidence threshold that maximizes each run's F1. "
            .formatted(
                firstEvaluation.errorAnalysis().metrics().images(),
                isSameDataset ? "" : " of " + firstEvaluation.datasetPath());
    note += describeOverlap(testSet);
    if (reportData.hasMultipleVariants()) {
      note +=
          ("A value is the mean ± standard deviation over a row's runs. A gain is over %s, and is within noise"
                  + " unless Welch's t-test over the runs gives p < 0.05. That test needs two runs of each row,"
                  + " and does not account for the choice of test images. ")
              .formatted(reportData.variants().getFirst().name());
    }
    boolean hasRuns = streamRunRecords().findAny().isPresent();
    if (isSameDataset && testSet.equals(Dataset.VALIDATION) && hasRuns) {
      note +=
          "These images also selected each run's best epoch, so the metrics are slightly optimistic. ";
    }
    int plottedCount = reportData.selectPlottedVariants().size();
    if (plottedCount < reportData.variants().size()) {
      note +=
          "Charts and images show the baseline and the best %s rows.".formatted(plottedCount - 1);
    }
    List<Chart> chartList = new ArrayList<>();
    if (reportData.hasMultipleVariants()) {
      chartList.addAll(charts.renderComparisons());
      charts.renderRadarChart().ifPresent(chartList::add);
      charts.renderLatencyChart().ifPresent(chartList::add);
    } else {
      charts.renderRadarChart().ifPresent(chartList::add);
      chartList.addAll(renderPrCurves(testSet));
    }
    List<ReportTable> tables = buildMetricTables(testSet, MetricGrouping.OVERALL);
    return Section.of(formatTitle("Metrics", testSet), note, tables, chartList);
  }

  /// Joins the distinct overlap messages; if they differ, each is prefixed with its variant names.
  private String describeOverlap(String testSet) {
    Map<String, Set<String>> variantsByDescription = new LinkedHashMap<>();
    for (ReportData.VariantResults variant : reportData.getEvaluatedVariants(testSet)) {
      for (EvaluationRecord evaluation : variant.getEvaluations(testSet)) {
        TrainingOverlap overlap =
            Objects.requireNonNullElse(evaluation.trainingOverlap(), TrainingOverlap.UNKNOWN);
        variantsByDescription
            .computeIfAbsent(overlap.formatDescription(), _ -> new LinkedHashSet<>())
            .add(variant.name());
      }
    }
    StringBuilder text = new StringBuilder();
    variantsByDescription.forEach((description, variantNames) ->
        text.append(variantsByDescription.size() > 1 ? String.join(", ", variantNames) + ": " : "")
            .append(description)
            .append(' '));
    return text.toString();
  }

  private List<Section> buildDetailSections(String testSet) {
    List<String> classes = createMetricCharts(testSet).selectClasses();
    ConfusionMatrixChart confusionChart = new ConfusionMatrixChart(testSet, classes);
    DistanceMetricsSection distanceMetrics = new DistanceMetricsSection(reportData, testSet);
    return List.of(
        Section.of(
            formatTitle("Classes", testSet),
            "",
            buildMetricTables(testSet, MetricGrouping.CLASS),
            reportData.hasMultipleVariants() ? renderPrCurves(testSet) : List.of()),
        Section.of(
            formatTitle("Object sizes", testSet),
            "By object area as a fraction of the image area. Small boxes are under 0.58% and large ones over 4%; small masks are under 2.5% and large ones over 12.5%.",
            buildMetricTables(testSet, MetricGrouping.SCALE),
            List.of()),
        Section.of(
            formatTitle("Distance", testSet),
            THRESHOLD_NOTE + "An object's distance is the median of its depth samples.",
            List.of(distanceMetrics.buildTable()),
            distanceMetrics.renderCharts(classes)),
        Section.of(
            formatTitle("Confusion", testSet),
            THRESHOLD_NOTE
                + "The last column contains the false negatives, and the last row the false positives.",
            List.of(),
            reportData.selectPlottedVariants().stream()
                .flatMap(variant -> confusionChart.render(variant).stream())
                .toList()));
  }

  private List<Section> buildGallerySections(String testSet) {
    List<VariantResults> variants =
        reportData.selectPlottedVariants().stream()
            .filter(variant -> !variant.getEvaluations(testSet).isEmpty())
            .toList();
    if (variants.isEmpty()) {
      return List.of();
    }
    String firstRunNote =
        reportData.hasMultipleVariants() ? "Each row is shown by its first run." : "";
    List<Gallery> comparisons = galleryBuilder.buildComparisonGalleries(variants, testSet);
    List<Gallery> errors = new ArrayList<>();
    variants.forEach(variant ->
        errors.add(galleryBuilder.buildErrorGallery(variant, testSet, !errors.isEmpty())));
    return List.of(
        Section.ofGalleries(
            formatTitle("Ground truth comparison", testSet),
            "Detections at a confidence threshold of %s, on evenly sampled images of the test set. %s"
                .formatted(DetectionMatch.CONFIDENCE_THRESHOLD, firstRunNote),
            comparisons),
        Section.ofGalleries(
            formatTitle("Errors", testSet),
            THRESHOLD_NOTE + "Hover over an overlay for its class and score. " + firstRunNote,
            errors));
  }

  private Section buildCostSection() {
    ReportTable costTable = new RunTables(reportData).buildCostTable();
    String note =
        "Parameters have batch norm folded, and GFLOPs are for a square input of the model's size. ";
    if (costTable.getHeadings().contains("FPS")) {
      EnvironmentInfo environment = reportData.benchmarkEnvironment();
      note += "Latency is from a decoded image to instances with masks";
      note +=
          environment == null ? ". " : ", on " + RunTables.describeEnvironment(environment) + ". ";
    }
    if (reportData.variants().stream().anyMatch(VariantResults::isExternalBaseline)) {
      note += "The values of an external baseline are taken from the study file.";
    }
    return Section.of("Cost", note, List.of(costTable), List.of());
  }

  private Section buildTrainingSection() {
    String swapNotes =
        streamRunRecords()
            .flatMap(run -> run.swaps().stream())
            .map(swap ->
                "Swap in epoch %s: %s. ".formatted(swap.epoch(), String.join(" ", swap.settings())))
            .collect(Collectors.joining());
    return Section.of(
        "Training",
        "Training loss is on augmented images. Validation loss is that of the EMA weights on up to 64 unaugmented images. "
            + (reportData.hasMultipleVariants() ? "Each line is the mean over a row's runs. " : "")
            + swapNotes,
        List.of(),
        new TrainingCharts(reportData).renderCharts());
  }

  private Section buildMetadataSection() {
    List<Section.CollapsibleText> textBlocks = new ArrayList<>();
    for (VariantResults variant : reportData.variants()) {
      if (!variant.getRunRecords().isEmpty()) {
        var entries = variant.getRunRecords().getFirst().recipe().values().entrySet().stream();
        String recipe = formatEntries(entries, JsonMapper.shared()::writeValueAsString);
        textBlocks.add(new Section.CollapsibleText("Recipe of " + variant.name(), recipe));
      }
    }
    List<Map.Entry<String, String>> versionEntries = new ArrayList<>();
    for (RunRecord run : streamRunRecords().toList()) {
      versionEntries.addAll(run.partRevisions().entrySet());
      for (RunRecord.RunEnvironment environment : run.environments()) {
        versionEntries.add(Map.entry("java", environment.machine().javaVersion()));
        versionEntries.addAll(environment.machine().bundleVersions().entrySet());
      }
    }
    String versions = formatEntries(versionEntries.stream(), version -> version);
    if (!versions.isEmpty()) {
      textBlocks.add(new Section.CollapsibleText("Versions of parts and bundles", versions));
    }
    List<ReportTable> tables = List.of(new RunTables(reportData).buildRunTable());
    return new Section("Run metadata", "", tables, List.of(), List.of(), textBlocks);
  }

  private static <T> String formatEntries(
      Stream<Map.Entry<String, T>> entries, Function<T, String> valueFormatter) {
    return entries
        .map(entry -> entry.getKey() + ": " + valueFormatter.apply(entry.getValue()))
        .distinct()
        .collect(Collectors.joining("\n"));
  }

  private Stream<RunRecord> streamRunRecords() {
    return reportData.variants().stream().flatMap(variant -> variant.getRunRecords().stream());
  }

  private List<ReportTable> buildMetricTables(String testSet, MetricGrouping grouping) {
    MetricTables metricTables = new MetricTables(reportData, testSet);
    return reportData.getIouTypes(testSet).stream()
        .map(iouType -> metricTables.buildTable(iouType, grouping))
        .toList();
  }

  private MetricCharts createMetricCharts(String testSet) {
    return new MetricCharts(reportData, testSet, reportData.getIouTypes(testSet).getFirst());
  }

  private List<Chart> renderPrCurves(String testSet) {
    return reportData.getIouTypes(testSet).stream()
        .flatMap(
            iouType -> new MetricCharts(reportData, testSet, iouType).renderPrCurves().stream())
        .toList();
  }

  private String formatTitle(String title, String testSet) {
    return reportData.testSets().size() > 1 ? title + " on " + testSet : title;
  }
}
