package org.lotuspick.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.runs.EvaluationRecord;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.support.io.Output;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Writes reports from stored results, without running a model or reading a dataset.
public final class ReportWriter {
  private static final Logger LOGGER = LoggerFactory.getLogger(ReportWriter.class);

  private static final String HTML_FILE_NAME = "report.html";

  /// The maximum fraction of wall-clock time spent on throttled refreshes.
  private static final double MAX_REFRESH_TIME_FRACTION = 0.05;

  /// The summary of a written report.
  ///
  /// @param summaryTables the overall metrics of each test set
  /// @param notices messages about unfinished, failed or missing results
  public record Report(Path htmlFile, List<ReportTable> summaryTables, List<String> notices) {}

  private ReportWriter() {}

  /// Writes `report.html`, `tables/` and `charts/` into `outputDirectory`.
  ///
  /// @param directory the results of a study, a run or an evaluation
  public static Report write(Path directory, Path outputDirectory) {
    ReportData reportData = ReportDataReader.read(directory);
    GalleryBuilder galleryBuilder = new GalleryBuilder();
    ReportBuilder reportBuilder = new ReportBuilder(reportData, galleryBuilder);
    List<Section> sections = reportBuilder.buildSections();
    Map<Path, String> attachments = new LinkedHashMap<>();
    for (Section section : sections) {
      for (ReportTable table : section.tables()) {
        Path tableDirectory = outputDirectory.resolve("tables");
        attachments.put(tableDirectory.resolve(table.getName() + ".csv"), table.toCsv());
        attachments.put(tableDirectory.resolve(table.getName() + ".tex"), table.toLatex());
      }
      for (Chart chart : section.charts()) {
        attachments.put(outputDirectory.resolve("charts", chart.name() + ".svg"), chart.svg());
      }
    }
    Path htmlFile = outputDirectory.resolve(HTML_FILE_NAME);
    Output output = createOutput(directory);
    String html =
        HtmlRenderer.render(reportData, sections, galleryBuilder, output.getSignature(htmlFile));
    if (isSameDirectory(directory, outputDirectory)) {
      requireReplaceable(directory);
    } else {
      requireNoResults(outputDirectory);
      String titledHeader = html.substring(0, html.indexOf("</title>") + 1);
      output.requireReplaceable(
          htmlFile,
          header -> new String(header.getBytes(ISO_8859_1), UTF_8).startsWith(titledHeader));
    }
    // The HTML file's signature also covers the tables and charts, so it is written first. If it
    // was deleted, an attachment with identical content proves ownership.
    if (!Files.exists(htmlFile)
        && attachments.entrySet().stream()
            .noneMatch(attachment -> hasContent(attachment.getKey(), attachment.getValue()))) {
      attachments.keySet().forEach(Output::requireAbsent);
    }
    AtomicFile.write(htmlFile, html);
    attachments.forEach(AtomicFile::write);
    return new Report(htmlFile, reportBuilder.buildSummaryTables(), reportData.notices());
  }

  /// Rejects `directory` if its `report.html` is not its own report. Commands call this before
  /// starting work that writes a report.
  public static void requireReplaceable(Path directory) {
    createOutput(directory)
        .requireReplaceable(directory.resolve(HTML_FILE_NAME), HtmlRenderer::matchesTemplate);
  }

  /// Rejects `directory` for a new run if it contains a study, evaluations or an unrelated
  /// `report.html`. The training service checks for an existing run.
  public static void requireAvailableForRun(Path directory) {
    if (RunFiles.readRecord(directory).isEmpty()) {
      requireNoResults(directory);
    }
    requireReplaceable(directory);
  }

  /// Returns a callback that rewrites the report of a directory. Failures are logged to `progress`
  /// and do not abort the caller.
  public static Consumer<Path> createRefresher(Progress progress) {
    return directory -> {
      try {
        write(directory, directory);
      } catch (RuntimeException e) {
        LOGGER.warn("refreshing the report of {} failed", directory, e);
        progress.note("the report was not refreshed: " + ErrorMessages.formatLine(e));
      }
    };
  }

  /// Like [#createRefresher], but skips calls when refreshes are slow, as in a study of hundreds of
  /// runs, where each refresh reads all runs again.
  public static Consumer<Path> createThrottledRefresher(Progress progress) {
    Consumer<Path> refresher = createRefresher(progress);
    AtomicLong nextRefreshNanos = new AtomicLong(System.nanoTime());
    return directory -> {
      long startNanos = System.nanoTime();
      if (startNanos - nextRefreshNanos.get() >= 0) {
        refresher.accept(directory);
        nextRefreshNanos.set(
            startNanos + (long) ((System.nanoTime() - startNanos) / MAX_REFRESH_TIME_FRACTION));
      }
    };
  }

  private static Output createOutput(Path directory) {
    return new Output("report", List.of(directory));
  }

  private static boolean isSameDirectory(Path firstPath, Path secondPath) {
    return firstPath.toAbsolutePath().normalize().equals(secondPath.toAbsolutePath().normalize());
  }

  private static void requireNoResults(Path directory) {
    if (new StudyDirectory(directory).containsStudy()
        || RunFiles.readRecord(directory).isPresent()
        || !EvaluationRecord.readAll(directory).isEmpty()) {
      throw new BadInputException(directory + " holds other results; choose another --out");
    }
  }

  private static boolean hasContent(Path file, String text) {
    try {
      return Files.isRegularFile(file)
          && Arrays.equals(Files.readAllBytes(file), text.getBytes(UTF_8));
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
