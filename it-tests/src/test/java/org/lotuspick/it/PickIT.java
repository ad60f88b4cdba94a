package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.geom.Path2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.testkit.TestDataPaths;
import tools.jackson.databind.JsonNode;

class PickIT {
  private static Shell shell;

  @TempDir Path directory;

  @BeforeAll
  static void openShell() {
    shell = Product.RESEARCH.shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void locatesEveryRobustGraspPointOnLabeledStem() throws IOException {
    List<JsonNode> frames =
        shell
            .runCommand(
                "pick '%s' --from-labels --json", TestDataPaths.resolveSharedData("strawberry"))
            .parseJsonLines();
    assertThat(frames).hasSize(168);
    int targetCount = 0;
    for (JsonNode frame : frames) {
      String labelFile =
          frame
              .get("source")
              .asString()
              .replace("/images/", "/labels/")
              .replaceFirst("jpg$", "txt");
      List<Path2D> stemPolygons =
          Files.readAllLines(Path.of(labelFile)).stream()
              .filter(row -> row.startsWith("0 "))
              .map(PickIT::parsePolygon)
              .toList();
      for (JsonNode target : frame.get("targets")) {
        double x = target.at("/pickingPoint/0").asDouble() / frame.get("width").asInt();
        double y = target.at("/pickingPoint/1").asDouble() / frame.get("height").asInt();
        assertThat(stemPolygons).as(labelFile).anyMatch(stem -> stem.contains(x, y));
        assertThat(target.get("position").isNull()).isTrue();
        targetCount++;
      }
    }
    assertThat(targetCount).as("targets from 241 stems").isGreaterThan(230);
  }

  @Test
  void predictsAndPicksAndReportsCorruptImage() throws IOException {
    Path modelFile = directory.resolve("model.lotus");
    shell
        .runCommand(
            "import '%s' --out '%s'",
            TestDataPaths.resolveSharedData("reference/yolov5n-seg-strawberry.pt"), modelFile)
        .assertSuccess();
    Path imageDirectory = Files.createDirectory(directory.resolve("my images"));
    try (var imageFiles = Files.list(TestDataPaths.resolveSharedData("strawberry/valid/images"))) {
      for (Path imageFile : imageFiles.sorted().limit(6).toList()) {
        Files.copy(imageFile, imageDirectory.resolve(imageFile.getFileName()));
      }
    }
    List<JsonNode> predictions =
        shell
            .runCommand("predict '%s' --model '%s' --json", imageDirectory, modelFile)
            .parseJsonLines();
    assertThat(predictions)
        .hasSize(6)
        .allMatch(prediction ->
            prediction.get("width").asInt() == 640
                && prediction.at("/instances/0/box").size() == 4);

    Files.writeString(imageDirectory.resolve("A broken.jpg"), "not an image");
    CommandResult pickResult =
        shell.runCommand(
            "pick '%s' --model '%s' --fruit strawberry --stalk stem --out '%s' --json",
            imageDirectory, modelFile, directory.resolve("out"));
    assertThat(pickResult.getOnlyErrorLine()).contains("A broken.jpg", "1 of 7 frames");
    assertThat(pickResult.stdout().lines())
        .hasSize(6)
        .anyMatch(line -> line.contains("pickingPoint"));
    assertThat(directory.resolve("out").toFile().list()).hasSize(6);
    assertThat(
            shell
                .runCommand(
                    "pick '%s' --model '%s' --frames 2 --stalk twig",
                    directory.resolve("out"), modelFile)
                .getOnlyErrorLine())
        .contains("twig", "stem, strawberry");
  }

  @Test
  void reproducesBaseFrameTargetsFromRecording() throws IOException {
    Path calibrationFile =
        Files.writeString(
            directory.resolve("hand-eye.json"),
            """
            {"mount": "arm", "camera": {"position": [0, 0, 0], "orientation": [0, 0, 0, 1]}}\
            """);
    String sourceArguments = "pond --set source.frames=2 --set source.width=640";
    shell
        .runCommand("record %s --out '%s'", sourceArguments, directory.resolve("recording"))
        .assertSuccess();
    String flags = "--from-labels --json --calibration '%s'".formatted(calibrationFile);
    JsonNode sourceFrame =
        shell.runCommand("pick %s %s", sourceArguments, flags).parseJsonLines().getLast();
    JsonNode replayedFrame =
        shell
            .runCommand("pick '%s' %s", directory.resolve("recording"), flags)
            .parseJsonLines()
            .getLast();
    assertThat(replayedFrame.get("frame").asString()).isEqualTo("base");
    assertThat(replayedFrame.at("/targets/0/position")).hasSize(3);
    assertThat(replayedFrame.get("targets")).isEqualTo(sourceFrame.get("targets"));
  }

  @Test
  void reducesPaperStrategyErrorsToOneThirdWithRobustStrategy() {
    shell.runCommand("synth --out '%s' --count 12 --seed 5", directory).assertSuccess();
    JsonNode strategies =
        shell
            .runCommand("eval --from-labels --data '%s' --json", directory)
            .json()
            .get("strategies");
    JsonNode paperMetrics = strategies.get("paper");
    JsonNode robustMetrics = strategies.get("robust");
    for (String successRateKey : List.of("paired", "onStalk", "nearLocated")) {
      assertThat(1 - robustMetrics.get(successRateKey).asDouble())
          .as(successRateKey)
          .isLessThanOrEqualTo((1 - paperMetrics.get(successRateKey).asDouble()) / 3);
    }
    for (String errorKey : List.of("nearMedianMm", "farOff")) {
      assertThat(robustMetrics.get(errorKey).asDouble())
          .as(errorKey)
          .isLessThan(paperMetrics.get(errorKey).asDouble() / 3);
    }
    assertThat(robustMetrics.get("paired").asDouble()).isGreaterThan(0.95);
  }

  @Test
  void localizesCloseRangeBerriesFromGroundTruthMasks() {
    shell
        .runCommand("synth --out '%s' --count 12 --seed 6 --width 848 --close-range", directory)
        .assertSuccess();
    JsonNode robustMetrics =
        shell
            .runCommand("eval --from-labels --data '%s' --json", directory)
            .json()
            .at("/strategies/robust");
    assertThat(robustMetrics.get("nearPairs").asInt()).isGreaterThan(50);
    assertThat(robustMetrics.get("nearLocated").asDouble()).isGreaterThan(0.9);
    assertThat(robustMetrics.get("nearMedianMm").asDouble()).isLessThan(2);
  }

  @Test
  void localizesDefaultModelTargetsNearFruitOrReportsReason() {
    List<JsonNode> targets =
        shell
            .runCommand("pick pond --set source.frames=20 --set source.width=640 --json")
            .parseJsonLines()
            .stream()
            .flatMap(frame -> frame.get("targets").valueStream())
            .toList();
    assertThat(targets).hasSizeGreaterThan(100);
    for (JsonNode target : targets) {
      boolean hasPosition = !target.get("position").isNull();
      assertThat(target.get("reason").isNull())
          .isEqualTo(hasPosition && !target.get("inferred").asBoolean());
      if (hasPosition) {
        assertThat(toVector(target.get("position")).distanceTo(toVector(target.get("keyPosition"))))
            .isLessThan(0.2);
      }
    }
  }

  @Test
  void readsLabelFilesInGivenEncoding(@TempDir Path dataset) throws IOException {
    Files.createDirectories(dataset.resolve("labels"));
    Path imageDirectory = Files.createDirectories(dataset.resolve("images"));
    ImageIO.write(
        new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB),
        "png",
        imageDirectory.resolve("a.png").toFile());
    Files.writeString(dataset.resolve("labels/a.txt"), "0 0.2 0.2 0.6 0.2 0.6 0.6\n");
    Files.writeString(
        dataset.resolve("data.yaml"),
        "train: images\nnames: [莲蓬, pod, stalk]\n",
        Charset.forName("gbk"));

    assertThat(
            shell
                .runCommand("pick %s --from-labels --encoding gbk", imageDirectory)
                .assertSuccess()
                .stdout())
        .contains("莲蓬");
    String predictCommand =
        "predict %s --size 64 --save yolo --out %s".formatted(imageDirectory, dataset);
    assertThat(shell.runCommand(predictCommand).stderr()).contains("data.yaml");
    shell.runCommand(predictCommand + " --encoding gbk").assertSuccess();
  }

  @Test
  void reportsInvalidInputOnOneLine() {
    assertThat(shell.runCommand("pick nowhere --from-labels").getOnlyErrorLine())
        .contains("nowhere: no such");
    assertThat(shell.runCommand("pick pond --from-labels --strategy best").getOnlyErrorLine())
        .contains("paper, robust");
    assertThat(
            shell.runCommand("pick pond --from-labels --set locater.distance=1").getOnlyErrorLine())
        .contains("locator.KEY");
    assertThat(shell.runCommand("predict realsense").getOnlyErrorLine()).contains("needs --model");
    assertThat(shell.runCommand("pick '%s' --from-labels", directory).getOnlyErrorLine())
        .contains("no images");
  }

  private static Vector3 toVector(JsonNode array) {
    return new Vector3(array.get(0).asDouble(), array.get(1).asDouble(), array.get(2).asDouble());
  }

  private static Path2D parsePolygon(String row) {
    String[] fields = row.strip().split("\\s+", -1);
    Path2D polygon = new Path2D.Double();
    polygon.moveTo(Double.parseDouble(fields[1]), Double.parseDouble(fields[2]));
    for (int i = 3; i < fields.length; i += 2) {
      polygon.lineTo(Double.parseDouble(fields[i]), Double.parseDouble(fields[i + 1]));
    }
    return polygon;
  }
}
