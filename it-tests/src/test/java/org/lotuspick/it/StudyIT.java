package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.vision.Box;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class StudyIT {
  private static final String CLASS_NAME = "<b>=1+1";
  private static final String STUDY_YAML =
      """
      title: </title><script>alert(1)</script>
      recipe: yolov5n-seg
      set: {scale: [0.125, 0.33], size: 64, head.anchors: kmeans, optimizer: {use: adamw, rate: 0.01}, augment: null,
        train: {epochs: 2, batch: 4, validate-every: 2}}
      seeds: [0, 1]
      variants:
        plain:
        diverging: {set: {optimizer: sgd, optimizer.rate: 1000000, train.warmup-epochs: 0}}
        =faster: {set: {optimizer.rate: 0.02}}
      rivals:
        <i>rival: {results: rival.json, fps: 50}
      """;

  @TempDir static Path directory;
  private static Path outputDirectory;
  private static Shell shell;
  private static CommandResult resumeResult;

  /// Kills the study during its first run, and then resumes it.
  @BeforeAll
  static void runStudy() throws IOException {
    Path datasetDirectory = SyntheticData.writeDataset(directory.resolve("dataset"), 56);
    SyntheticData.writeDataset(datasetDirectory.resolve("val"), 8);
    for (int i = 0; i < 8; i++) {
      Files.delete(datasetDirectory.resolve("images/" + i + ".png"));
      Files.delete(datasetDirectory.resolve("labels/" + i + ".txt"));
    }
    Files.delete(datasetDirectory.resolve("val/data.yaml"));
    AtomicFile.write(
        datasetDirectory.resolve("data.yaml"),
        "train: images\nval: val/images\nnames: ['" + CLASS_NAME + "', stalk]\n");
    AtomicFile.write(directory.resolve("study.yaml"), STUDY_YAML);
    Box podBox = SyntheticData.createSample(0).labels().getFirst().box();
    AtomicFile.write(
        directory.resolve("rival.json"),
        "[{\"image_id\": 0, \"category_id\": 0, \"score\": 0.9, \"bbox\": %s}]"
            .formatted(List.of(podBox.x1(), podBox.y1(), podBox.width(), podBox.height())));
    outputDirectory = directory.resolve("out");
    Product product = Product.RESEARCH.withWorkingDirectory(directory);
    try (ProductProcess process =
        product.startCommand("study", "study.yaml", "--data", "dataset", "--out", "out")) {
      process.waitUntil(() -> process.getStderr().contains("epoch 1/2"));
      process.getHandle().destroyForcibly();
      process.getHandle().onExit().join();
      assertThat(process.getStderr()).contains("6 of 6 runs remaining: about ");
    }
    shell = product.shell();
    resumeResult = shell.runCommand("study --resume out --json");
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void continuesAfterFailedRun() {
    assertThat(resumeResult.exitCode()).isEqualTo(2);
    assertThat(resumeResult.stderr())
        .contains("diverging, seed 0: failed", "=faster, seed 1: finished", "2 of 6 runs failed");
    assertThat(getTableRows("val-box"))
        .extracting(row -> row.get("Model").asString())
        .containsExactly("plain", "=faster", "<i>rival");
  }

  @Test
  void resumesKilledRunToSameModelAsSubprocessRun() {
    AtomicFile.write(
        directory.resolve("plain.yaml"),
        STUDY_YAML.substring(0, STUDY_YAML.indexOf("  diverging")));

    shell
        .runCommand("study plain.yaml --data dataset --out subprocess --seeds 0 --jobs 2")
        .assertSuccess();

    assertThat(directory.resolve("subprocess/runs/plain/seed-0/best.lotus"))
        .hasSameBinaryContentAs(outputDirectory.resolve("runs/plain/seed-0/best.lotus"));
    assertThat(shell.runCommand("study --resume subprocess").assertSuccess().stderr())
        .endsWith("all 1 runs are finished\n");
  }

  /// The nodes have the GPUs; the host that submits the job may have none.
  @Test
  void estimatesSlurmGpuStudyOnSubmitHost() {
    AtomicFile.write(
        directory.resolve("gpu.yaml"), STUDY_YAML.substring(0, STUDY_YAML.indexOf("  diverging")));

    JsonNode estimate =
        shell
            .runCommand(
                "study gpu.yaml --data dataset --out gpu --on slurm --device cuda --estimate --json")
            .assertSuccess()
            .json();

    assertThat(estimate.get("runs").asInt()).isEqualTo(2);
    assertThat(estimate.get("finished").asInt()).isZero();
    assertThat(directory.resolve("gpu")).doesNotExist();
  }

  @Test
  void reportsSameMetricsAsEval() {
    JsonNode firstMetrics =
        shell.runCommand("eval out/runs/plain/seed-0/best.lotus --data dataset --json").json();
    JsonNode secondMetrics =
        shell.runCommand("eval out/runs/plain/seed-1/best.lotus --data dataset --json").json();
    JsonNode row = getTableRows("val-box").getFirst();
    assertThat(firstMetrics.at("/box/map50")).isNotEqualTo(secondMetrics.at("/box/map50"));

    Map.of("P", "precision", "R", "recall", "F1", "f1", "mAP50", "map50", "mAP", "map")
        .forEach((heading, key) -> {
          double firstValue = firstMetrics.get("box").get(key).asDouble();
          double secondValue = secondMetrics.get("box").get(key).asDouble();

          assertThat(row.get(heading).asDouble())
              .isCloseTo((firstValue + secondValue) / 2, within(1e-12));
          assertThat(row.get(heading + " sd").asDouble())
              .isCloseTo(Math.abs(firstValue - secondValue) / Math.sqrt(2), within(1e-12));
        });
    assertThat(
            shell
                .runCommand("eval --results rival.json --data dataset --out rival --json")
                .json()
                .at("/box/map50")
                .asDouble())
        .isPositive()
        .isEqualTo(getTableRows("val-box").getLast().get("mAP50").asDouble())
        .isEqualTo(
            shell
                .runCommand("report rival --json")
                .json()
                .at("/tables")
                .iterator()
                .next()
                .at("/0/mAP50")
                .asDouble());
  }

  @Test
  void rejectsMixingResultsInOneDirectory() {
    assertThat(
            shell
                .runCommand("study study.yaml --data dataset --out out --epochs 4")
                .getOnlyErrorLine())
        .contains("was trained with another recipe");
    assertThat(
            shell
                .runCommand("study study.yaml --data dataset --out out/runs/plain/seed-0")
                .getOnlyErrorLine())
        .contains("holds other results");
    assertThat(
            shell
                .runCommand("eval --results rival.json --data dataset --out out/runs/plain/seed-0")
                .getOnlyErrorLine())
        .contains("choose another --out");
    assertThat(
            shell
                .runCommand("study study.yaml --data dataset --out typo --set neck.level=P2")
                .getOnlyErrorLine())
        .contains("plain: unknown key 'neck.level'");
    assertThat(directory.resolve("typo/study.json")).doesNotExist();
  }

  @Test
  void rejectsVariantsWithDifferentValidationImages() throws IOException {
    Files.writeString(
        SyntheticData.writeDataset(directory.resolve("unsplit"), 20).resolve("data.yaml"),
        "names: [pod, stalk]");
    AtomicFile.write(directory.resolve("folds.yaml"), "recipe: yolov5n\ngrid: {data.seed: [0, 1]}");
    assertThat(shell.runCommand("study folds.yaml --data unsplit --out folds").stderr())
        .contains("'data.seed=0' and 'data.seed=1' would be scored on different images of 'val'");
    assertThat(directory.resolve("folds/study.json")).doesNotExist();
  }

  @Test
  void recordsRunInputsAndEnvironment() throws IOException {
    Path runDirectory = outputDirectory.resolve("runs/plain/seed-1");
    JsonNode runRecord = JsonMapper.shared().readTree(runDirectory.resolve("run.json")).get("run");

    assertThat(runRecord.get("seed").asInt()).isOne();
    assertThat(runRecord.at("/recipe/values/optimizer/use").asString()).isEqualTo("adamw");
    assertThat(runRecord.at("/sittings/0/machine/bundles").has("org.lotuspick.training")).isTrue();
    assertThat(runRecord.at("/epochs/1/validation/val_mask_loss").asDouble()).isPositive();
    assertThat(Files.readString(runDirectory.resolve("report.html")))
        .contains(
            runRecord.get("fingerprint").asString(),
            runRecord.at("/sittings/0/machine/processor").asString());
    assertThat(outputDirectory.resolve("runs/plain/seed-1/charts/loss-mask.svg"))
        .content()
        .contains("validation");
  }

  @Test
  void escapesClassNamesInTables() {
    assertThat(outputDirectory.resolve("tables/val-mask-by-class.csv"))
        .content()
        .contains("\n\"<b>=1+1\",\"'=faster\",8,");
    assertThat(outputDirectory.resolve("tables/val-mask-by-class.tex"))
        .content()
        .contains("\n\\textless{}b\\textgreater{}=1+1 & =faster & 8 & ");
  }

  @Test
  void rendersReportInBrowserOffline() throws IOException {
    assumeTrue(HeadlessBrowser.isInstalled(), "chromium is not on the PATH");
    Path reportFile =
        Files.copy(outputDirectory.resolve("report.html"), directory.resolve("alone.html"));
    List<String> chartPaths;
    try (Stream<Path> files = Files.list(outputDirectory.resolve("charts"))) {
      chartPaths = files.map(file -> outputDirectory.relativize(file).toString()).toList();
    }
    assertThat(chartPaths)
        .contains(
            "charts/val-mask-radar.svg",
            "charts/val-mask-latency.svg",
            "charts/loss-mask.svg",
            "charts/val-confusion-plain.svg",
            "charts/val-box-pr-stalk.svg");

    try (HeadlessBrowser browser = new HeadlessBrowser(directory.resolve("profile"))) {
      for (int width : List.of(1400, 360)) {
        browser.openPage(reportFile, width);

        // A chart is rendered if it and the shapes in its clipped plot area have a nonzero size.
        assertThat(
                toStrings(
                    browser.evaluateScript(
                        """
                        [...document.querySelectorAll('.charts figure')]
                          .filter(figure => figure.querySelector('svg').getBoundingClientRect().width > 300)
                          .filter(figure => [...figure.querySelectorAll('g[clip-path] > g :is(path, circle, rect)')]
                            .some(mark => mark.getBBox().width + mark.getBBox().height > 0))
                          .map(figure => figure.title)
                        """)))
            .containsExactlyInAnyOrderElementsOf(chartPaths);
        assertThat(browser.evaluateScript("document.documentElement.scrollWidth").asInt())
            .isLessThanOrEqualTo(width);
        assertThat(
                browser
                    .evaluateScript("document.querySelectorAll('b, script, td i').length")
                    .asInt())
            .isZero();
        for (String selector : List.of("td", ".charts text", ".legend-entry")) {
          assertThat(
                  toStrings(
                      browser.evaluateScript(
                          "[...document.querySelectorAll('%s')].map(element => element.textContent.trim())"
                              .formatted(selector))))
              .contains(CLASS_NAME);
        }
        assertThat(browser.evaluateScript("document.title").asString())
            .isEqualTo("</title><script>alert(1)</script>");
        assertThat(
                browser
                    .evaluateScript("document.querySelector('.images use').getBBox().width")
                    .asInt())
            .isEqualTo(SyntheticData.IMAGE_SIZE);
        assertThat(browser.getConsoleEvents()).isEmpty();
        assertThat(browser.getRequestUrls())
            .filteredOn(url -> !url.startsWith("data:"))
            .containsExactly(reportFile.toUri().toString());
      }
    }
  }

  private static List<JsonNode> getTableRows(String tableName) {
    return JsonMapper.shared()
        .readTree(resumeResult.stdout())
        .get("tables")
        .get(tableName)
        .valueStream()
        .toList();
  }

  private static List<String> toStrings(JsonNode array) {
    return array.valueStream().map(JsonNode::asString).toList();
  }
}
