package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.support.io.Output;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/// Backward compatibility: files from earlier releases still load and give the same results.
final class StoredFilesIT {
  @TempDir static Path directory;
  private static Path storedDirectory;
  private static Shell shell;

  @BeforeAll
  static void copyFilesAndOpenShell() throws IOException {
    storedDirectory =
        DirectoryTrees.copyRecursively(
            DirectoryTrees.STORED_FILES_DIRECTORY, directory.resolve("stored"));
    shell = Product.RESEARCH.withWorkingDirectory(storedDirectory).shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void reproducesStoredPrediction() throws IOException {
    assertContainsJson(
        shell
            .runCommand(
                "predict 2/rgbd/images/000000.png --model 2/model.lotus --confidence 0.001 --precision fp32 --json")
            .json()
            .at("/instances/0/score"),
        readJsonLines("2/instances.jsonl").getFirst().at("/instances/0/score"));
  }

  @Test
  void reproducesStoredTargetsFromRgbdDirectoryAndCalibration() throws IOException {
    List<JsonNode> actualFrames =
        shell
            .runCommand("pick 2/rgbd --from-labels --calibration 2/calibration.json --json")
            .parseJsonLines();
    List<JsonNode> expectedFrames = readJsonLines("2/targets.jsonl");

    assertThat(expectedFrames.getFirst().get("targets")).isNotEmpty();
    assertThat(actualFrames).hasSameSizeAs(expectedFrames);
    Set<JsonNode> inferredIds =
        expectedFrames.stream()
            .flatMap(line -> line.get("targets").valueStream())
            .filter(target -> target.get("inferred").asBoolean())
            .map(target -> target.get("id"))
            .collect(Collectors.toSet());
    for (int frameIndex = 0; frameIndex < expectedFrames.size(); frameIndex++) {
      for (int i = 0; i < expectedFrames.get(frameIndex).get("targets").size(); i++) {
        // The stored `keyPosition` is on the fruit's surface; the current one is its center.
        ObjectNode expected = expectedFrames.get(frameIndex).get("targets").get(i).asObject();
        JsonNode actual = actualFrames.get(frameIndex).get("targets").path(i);
        double diameter = expected.remove("diameter").asDouble();
        assertThat(actual.get("diameter").asDouble() / diameter).isBetween(1.0, 1.05);
        assertThat(computeDistance(actual.get("keyPosition"), expected.remove("keyPosition")))
            .isBetween(0.2 * diameter, 0.5 * diameter);
        if (inferredIds.contains(expected.get("id"))) {
          expected.retain("id", "class", "confidence", "time", "box", "keyPoint");
        }
      }
      assertContainsJson(
          actualFrames.get(frameIndex),
          expectedFrames.get(frameIndex).asObject().without("source"));
    }
  }

  @Test
  void resumesStoredRunAndLoadsRecipe() throws IOException {
    Path metricsFile = storedDirectory.resolve("2/run/metrics.csv");
    Path reportFile = storedDirectory.resolve("2/run/report.html");
    assertThat(reportFile).isRegularFile();
    assertThat(Output.isSigned(reportFile)).isFalse();
    List<String> initialRows = Files.readAllLines(metricsFile);

    shell.runCommand("train --resume 2/run --data 2/rgbd").assertSuccess();

    List<String> resumedRows = Files.readAllLines(metricsFile);
    assertThat(Output.isSigned(reportFile)).isTrue();
    assertThat(resumedRows).hasSizeGreaterThan(initialRows.size());
    assertThat(resumedRows.get(1)).startsWith(initialRows.get(1));
    assertThat(shell.runCommand("describe 2/recipe.yaml --json").json().get("parameters"))
        .isEqualTo(shell.runCommand("describe 2/model.lotus --json").json().get("parameters"))
        .isNotNull();
  }

  @Test
  void reproducesStudyReportAndEstimatesStoredStudy() {
    shell.runCommand("report 2/study --out again").assertSuccess();
    assertThat(storedDirectory.resolve("again/tables/val-mask.csv"))
        .hasSameTextualContentAs(storedDirectory.resolve("2/val-mask.csv"));
    shell.runCommand("study 2/study.yaml --data 2/rgbd --out planned --estimate").assertSuccess();
    assertThat(
            shell
                .runCommand("study 2/study.yaml --data 2/rgbd --out 2/study --estimate --json")
                .json()
                .get("finished")
                .asInt())
        .isEqualTo(1);
  }

  @Test
  void runsStoredQuantizedModelAndRobotConfig() {
    shell.runCommand("robot start --config 2/robot.yaml").assertSuccess();
    shell
        .getProcess()
        .waitUntil(() -> shell.runCommand("robot status --json").json().get("frames").asInt() > 0);
    shell.runCommand("robot stop").assertSuccess();
  }

  @Test
  void reportsTrainingOverlapOrThatItIsUnknown() {
    assertThat(shell.runCommand("eval 2/model.lotus --data 2/rgbd").assertSuccess().stdout())
        .contains("overlap with the training images is unknown");
    assertThat(
            shell
                .runCommand("eval 3/trained/best.lotus --data 2/rgbd --json")
                .json()
                .at("/trainingOverlap/count")
                .asInt())
        .isEqualTo(2);
    shell.runCommand("report 3/trained --out trained").assertSuccess();
    assertThat(storedDirectory.resolve("trained/report.html"))
        .content()
        .contains("among the scored images: 2.");
  }

  @Test
  void rejectsNewerModelFormatVersion() throws IOException {
    Path modelFile =
        Files.copy(
            storedDirectory.resolve("2/model.lotus"), storedDirectory.resolve("newer.lotus"));
    try (FileSystem zip = FileSystems.newFileSystem(modelFile)) {
      Files.writeString(zip.getPath("format.json"), "{\"kind\": \"model\", \"version\": 99}");
    }
    assertThat(shell.runCommand("describe newer.lotus").getOnlyErrorLine())
        .contains("99 needs a newer LotusPick");
  }

  private static List<JsonNode> readJsonLines(String file) throws IOException {
    return Files.readAllLines(storedDirectory.resolve(file)).stream()
        .map(JsonMapper.shared()::readTree)
        .toList();
  }

  private static double computeDistance(JsonNode firstPoint, JsonNode secondPoint) {
    return Math.sqrt(
        IntStream.range(0, 3)
            .mapToDouble(
                i -> Math.pow(firstPoint.get(i).asDouble() - secondPoint.get(i).asDouble(), 2))
            .sum());
  }

  /// `actual` may have additional keys, but must have the value of each key in `expected`.
  private static void assertContainsJson(JsonNode actual, JsonNode expected) {
    if (expected.isObject()) {
      expected
          .properties()
          .forEach(
              property -> assertContainsJson(actual.path(property.getKey()), property.getValue()));
    } else if (expected.isArray()) {
      assertThat(actual).hasSameSizeAs(expected);
      for (int i = 0; i < expected.size(); i++) {
        assertContainsJson(actual.get(i), expected.get(i));
      }
    } else if (expected.isNumber()) {
      assertThat(actual.asDouble())
          .isCloseTo(expected.asDouble(), within(1e-3 * Math.abs(expected.asDouble()) + 1e-5));
    } else {
      assertThat(expected.isMissingNode()).isFalse();
      assertThat(actual.toString()).isEqualTo(expected.toString());
    }
  }
}
