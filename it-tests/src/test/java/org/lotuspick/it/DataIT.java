package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Dataset conversion, training and pseudo-labeling, in a locale with decimal commas.
final class DataIT {
  @TempDir static Path directory;
  private static Shell shell;
  private static Path yoloDirectory;
  private static Path labelmeDirectory;
  private static JsonNode trainResult;

  @BeforeAll
  static void convertAndTrain() throws IOException {
    shell =
        Product.RESEARCH
            .withEnvironmentVariable("LOTUS_JAVA_OPTIONS", "-Duser.language=de -Duser.country=DE")
            .shell();
    yoloDirectory = SyntheticData.writeDataset(directory.resolve("池塘 1"), 12);
    Files.writeString(yoloDirectory.resolve("data.yaml"), "names: [pod, 茎]");
    labelmeDirectory = directory.resolve("labelme");
    shell
        .runCommand("convert '%s' --to labelme --out '%s'", yoloDirectory, labelmeDirectory)
        .assertSuccess();
    trainResult = trainModel(labelmeDirectory, "run");
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  private static JsonNode trainModel(Path datasetDirectory, String runName) {
    return shell
        .runCommand(
            "train yolov5n-seg --set 'scale=[0.125,0.33]' --size 64 --batch 4 --epochs 1 --data '%s' --validation 0.3 --out '%s' --json",
            datasetDirectory, directory.resolve(runName))
        .json();
  }

  @Test
  void trainsConvertedDatasetToSameLoss() {
    assertThat(trainModel(yoloDirectory, "original").at("/epochs/0/loss").asDouble())
        .isPositive()
        .isEqualTo(trainResult.at("/epochs/0/loss").asDouble());
  }

  @Test
  void reusesValidationSplitInEvalAndResume() {
    JsonNode datasetReport =
        shell
            .runCommand(
                "data '%s' --validation 0.3 --out '%s' --json",
                labelmeDirectory, directory.resolve("preview"))
            .json();
    assertThat(datasetReport.get("images").asInt()).isEqualTo(12);
    assertThat(datasetReport.get("instances")).hasToString("{\"pod\":12,\"茎\":12}");
    assertThat(directory.resolve("preview").toFile().list())
        .containsOnly("samples.jpg", "augmented.jpg", "sizes.svg");
    JsonNode metrics =
        shell
            .runCommand(
                "eval '%s' --data '%s' --json",
                trainResult.get("model").asString(), labelmeDirectory)
            .json();
    assertThat(metrics.get("images").asInt())
        .isBetween(1, 11)
        .isEqualTo(datasetReport.at("/splits/val/images").asInt());
    shell.runCommand("train --resume '%s'", directory.resolve("run")).assertSuccess();
  }

  @Test
  void listsLabelErrorsThatTrainRejects() throws IOException {
    Path invalidDataset = SyntheticData.writeDataset(directory.resolve("broken"), 2);
    Files.writeString(invalidDataset.resolve("data.yaml"), "names: [pod, stalk]");
    Files.writeString(invalidDataset.resolve("labels/0.txt"), "0 320 240 50 50");
    Files.writeString(invalidDataset.resolve("labels/1.txt"), "\n0 0.5 0.5 1.86 0.2");
    assertThat(shell.runCommand("data '%s' --json", invalidDataset).json().get("problems"))
        .extracting(issue -> issue.get("file").asString() + ":" + issue.get("line"))
        .containsExactly(invalidDataset + "/labels/0.txt:1", invalidDataset + "/labels/1.txt:2");
    assertThat(
            shell
                .runCommand(
                    "train yolov5n --data '%s' --out '%s'",
                    invalidDataset, directory.resolve("rejected-run"))
                .getOnlyErrorLine())
        .contains("0.txt:1: 320");
    assertThat(directory.resolve("rejected-run")).doesNotExist();
  }

  @Test
  void reportsLossyConversionAndRejectsOverwrite() {
    String command =
        "convert '%s' --to voc --out '%s'".formatted(yoloDirectory, directory.resolve("voc"));
    assertThat(shell.runCommand(command).assertSuccess().stdout())
        .contains("voc cannot hold outlines");
    assertThat(shell.runCommand(command).getOnlyErrorLine()).contains("not empty");
  }

  @Test
  void matchesResultsByCocoIds() throws IOException {
    Path cocoDirectory = directory.resolve("coco");
    shell
        .runCommand("convert '%s' --to coco --out '%s'", yoloDirectory, cocoDirectory)
        .assertSuccess();
    JsonNode annotations =
        JsonMapper.shared()
            .readTree(cocoDirectory.resolve("_annotations.coco.json"))
            .get("annotations");
    Path resultsFile = directory.resolve("results.json");
    Files.writeString(
        resultsFile, annotations.toString().replace("\"segmentation\"", "\"score\":1,\"drawn\""));
    assertThat(
            shell
                .runCommand("eval --results '%s' --data '%s' --json", resultsFile, cocoDirectory)
                .json()
                .at("/box/map")
                .asDouble())
        .isEqualTo(1);
  }

  @Test
  void savesPredictionsWithoutOverwritingLabels() throws IOException {
    Path imageDirectory = directory.resolve("predictions");
    int instanceCount =
        shell
            .runCommand("predict pond --frames 1 --save labelme --out '%s' --json", imageDirectory)
            .json()
            .get("instances")
            .size();
    Path labelFile;
    try (Stream<Path> files = Files.list(imageDirectory)) {
      labelFile = files.filter(file -> file.toString().endsWith(".json")).findFirst().orElseThrow();
    }
    assertThat(countSegmentedInstances(imageDirectory, "labelme"))
        .isPositive()
        .isEqualTo(instanceCount);
    Files.writeString(labelFile, "{\"shapes\": []}");
    assertThat(
            shell
                .runCommand("predict '%s' --save labelme", imageDirectory)
                .assertSuccess()
                .stderr())
        .contains("not overwritten: 1");
    assertThat(labelFile).hasContent("{\"shapes\": []}");
    for (String format : List.of("yolo", "coco")) {
      instanceCount =
          shell
              .runCommand("predict '%s' --save %s --json", imageDirectory, format)
              .json()
              .get("instances")
              .size();
      assertThat(countSegmentedInstances(imageDirectory, format)).isEqualTo(instanceCount);
    }
  }

  private static int countSegmentedInstances(Path datasetDirectory, String format) {
    return shell
        .runCommand("data '%s' --format %s --json", datasetDirectory, format)
        .json()
        .get("outlined")
        .asInt();
  }
}
