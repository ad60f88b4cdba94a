package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.Safetensors;
import org.lotuspick.model.ZipEntries;
import org.lotuspick.testkit.TestDataPaths;
import tools.jackson.databind.JsonNode;

class TrainingIT {
  @TempDir static Path directory;
  private static Path datasetDirectory;
  private static Path referenceRun;
  private static Shell shell;

  private static Object[] createTrainArguments(Path outputDirectory) {
    return new Object[] {
      "train",
      "lpss-yolov5",
      "--set",
      "scale=[0.125,0.33]",
      "--size",
      64,
      "--batch",
      4,
      "--epochs",
      4,
      "--data",
      datasetDirectory,
      "--out",
      outputDirectory,
      "--json"
    };
  }

  @BeforeAll
  static void trainReferenceRun() {
    // 9 images at batch size 4 leave a final batch of 1.
    datasetDirectory = SyntheticData.writeDataset(directory.resolve("dataset"), 9);
    referenceRun = directory.resolve("reference");
    JsonNode result = Product.RESEARCH.run(createTrainArguments(referenceRun)).json();
    assertThat(result.get("model").asString())
        .isEqualTo(referenceRun.resolve("best.lotus").toString());
    assertThat(result.get("epochs"))
        .hasSize(4)
        .allMatch(
            epoch -> epoch.get("loss").asDouble() > 0 && epoch.get("trainSeconds").asDouble() > 0);
    shell = Product.RESEARCH.shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void resumesKilledRunToSameResult() throws IOException {
    Path killedRun = directory.resolve("killed");
    try (ProductProcess process = Product.RESEARCH.startCommand(createTrainArguments(killedRun))) {
      process.waitUntil(() -> process.getStderr().contains("epoch 2/4"));
      process.getHandle().destroyForcibly();
      process.getHandle().onExit().join();
    }

    assertThat(shell.runCommand("train --resume %s", killedRun).assertSuccess().stderr())
        .contains("epoch 4/4")
        .doesNotContain("epoch 2/4");

    assertThat(readCheckpointTensors(killedRun))
        .as("weights, EMA and optimizer state")
        .isEqualTo(readCheckpointTensors(referenceRun));
    assertThat(killedRun.resolve("last.lotus"))
        .hasSameBinaryContentAs(referenceRun.resolve("last.lotus"));
    assertThat(readMetricsRows(killedRun)).hasSize(5).isEqualTo(readMetricsRows(referenceRun));
  }

  @Test
  void stopsOnNonFiniteLossAndPreservesCheckpoint() {
    Path outputDirectory = directory.resolve("diverged");
    CommandResult result =
        shell.runCommand(
            "train yolov5n --size 64 --batch 2 --set optimizer=sgd --set optimizer.rate=1e6 --set optimizer.decay=1 --data %s --out %s",
            datasetDirectory, outputDirectory);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.stderr()).contains("the last checkpoint is intact");
    assertThat(Safetensors.decode(readCheckpointTensors(outputDirectory)).values())
        .allSatisfy(tensor -> assertThat(tensor.values()).doesNotContain(Float.NaN));
  }

  @Test
  void predictsAfterAttentionBundleStops() {
    long cbamBundleId = shell.findBundleId("org.lotuspick.cbam");
    Path imageFile = directory.resolve("wide.png");
    ImageCodec.write(imageFile, Image.filled(300, 120, 90));

    shell.runCommand("stop %s", cbamBundleId).assertSuccess();
    assertThat(shell.runCommand("parts").assertSuccess().stdout()).doesNotContain("cbam");
    assertThat(shell.runCommand("describe lpss-yolov5").getOnlyErrorLine())
        .contains("no attention named 'cbam'");
    JsonNode prediction =
        shell
            .runCommand(
                "predict %s --model %s --size 160 --confidence 0.00001 --json",
                imageFile, referenceRun.resolve("best.lotus"))
            .json();
    assertThat(prediction.get("instances")).isNotEmpty();

    shell.runCommand("start %s", cbamBundleId).assertSuccess();
    assertThat(
            shell
                .runCommand("describe lpss-yolov5 --classes 2 --json")
                .json()
                .get("parameters")
                .asLong())
        .isEqualTo(5_703_441);
  }

  @Test
  void countsTrainingOverlapIncludingPretrainedWeights() throws IOException {
    Path fineTunedRun = directory.resolve("tuned");
    Path evaluationDataset = SyntheticData.writeDataset(directory.resolve("all"), 14);
    Path fineTuningDataset = SyntheticData.writeDataset(directory.resolve("more"), 11);
    for (int index = 0; index < 9; index++) {
      Files.delete(fineTuningDataset.resolve("images/" + index + ".png"));
      Path originalFile = evaluationDataset.resolve("images/" + index + ".png");
      ImageCodec.write(
          evaluationDataset.resolve("images/copy" + index + ".bmp"), ImageCodec.read(originalFile));
      Files.delete(originalFile);
    }
    shell
        .runCommand(
            "train lpss-yolov5 --set 'scale=[0.125,0.33]' --size 64 --epochs 1 --data '%s' --weights '%s' --out '%s'",
            fineTuningDataset, referenceRun.resolve("best.lotus"), fineTunedRun)
        .assertSuccess();
    assertThat(fineTunedRun.resolve("report.html"))
        .content()
        .contains("among the scored images: 2.");

    String evalCommand =
        "eval '%s' --data '%s' ".formatted(fineTunedRun.resolve("best.lotus"), evaluationDataset);
    JsonNode metrics =
        shell.runCommand(evalCommand + "--json --out '" + directory.resolve("scores") + "'").json();
    assertThat(metrics.get("images").asInt()).isEqualTo(14);
    assertThat(metrics.get("trainingOverlap")).hasToString("{\"count\":11,\"complete\":true}");
    assertThat(shell.runCommand(evalCommand).stdout()).contains("among the scored images: 11.");
    assertThat(directory.resolve("scores/report.html"))
        .content()
        .contains("among the scored images: 11.");
  }

  @Test
  void benchmarksInferenceLatency() {
    JsonNode benchResult =
        shell
            .runCommand(
                "bench %s --images %s --seconds 0 --json",
                referenceRun.resolve("best.lotus"), datasetDirectory.resolve("images"))
            .json();

    assertThat(benchResult.get("runs").asInt()).isEqualTo(9);
    assertThat(benchResult.get("p99Ms").asDouble())
        .isGreaterThanOrEqualTo(benchResult.get("medianMs").asDouble())
        .isPositive();
  }

  @Test
  void countsOperatorsAndSyncsPerTrainingStep() {
    JsonNode result =
        shell
            .runCommand(
                "bench --json --train lotus-seg --data %s --size 64 --batch 2 --seconds 0",
                datasetDirectory)
            .json();

    assertThat(result.get("optimizerOperatorCount").asInt()).isBetween(500, 1000);
    assertThat(result.get("hostSyncCount").asInt()).isEqualTo(1);
    assertThat(result.get("imagesPerSecond").asDouble()).isPositive();
    assertThat(result.get("loaderImagesPerSecond").asDouble()).isPositive();
  }

  /// Warm-up spans a third of the 36 images; epoch 1's last optimizer step starts after 8 images.
  @Test
  void logsAppliedLearningRate() throws IOException {
    Path outputDirectory = directory.resolve("warm-up");
    JsonNode epochs =
        shell
            .runCommand(
                "train yolov5n --set scale=[0.03,0.1] --size 64 --batch 2 --epochs 4 --set train.validate-every=4 --data %s --out %s --json",
                datasetDirectory, outputDirectory)
            .json()
            .get("epochs");

    assertThat(epochs.get(0).get("rate").asDouble()).isCloseTo(0.004 * 10 / 12, within(1e-9));
    assertThat(epochs.get(2).get("rate").asDouble()).isCloseTo(0.004 * 0.505, within(1e-9));
  }

  @ParameterizedTest
  @ValueSource(strings = {"report.html", "run.json", "validation.json", "study.json"})
  void preservesExistingFilesInOutputDirectory(String fileName) throws IOException {
    Path outputDirectory = Files.createTempDirectory(directory, "occupied");
    Path file = Files.writeString(outputDirectory.resolve(fileName), "{}");

    assertThat(
            shell
                .runCommand("train yolov5n --data %s --out %s", datasetDirectory, outputDirectory)
                .getOnlyErrorLine())
        .contains(outputDirectory.toString());
    assertThat(file).hasContent("{}");
  }

  @Test
  void rejectsUnusableDeviceWithCause() {
    assertThat(
            shell
                .runCommand("train yolov5n --data %s --out none --device gpu", datasetDirectory)
                .getOnlyErrorLine())
        .contains("cuda:N", "'gpu'");
    assertThat(
            shell
                .runCommand("train yolov5n --data %s --out none --device cuda:99", datasetDirectory)
                .getOnlyErrorLine())
        .contains("--device cuda:99", "--device cpu");
  }

  @Test
  void reportsInvalidInputOnOneLine() throws IOException {
    Path truncatedFile =
        Files.write(
            directory.resolve("cut.lotus"),
            Arrays.copyOf(Files.readAllBytes(referenceRun.resolve("best.lotus")), 5000));
    Path textFile = Files.writeString(directory.resolve("text.pt"), "not a checkpoint");

    assertThat(shell.runCommand("describe %s", truncatedFile).getOnlyErrorLine())
        .contains("cut.lotus", "corrupt");
    assertThat(
            shell.runCommand("describe %s", directory.resolve("absent.lotus")).getOnlyErrorLine())
        .contains("absent.lotus", "no such file");
    assertThat(
            shell
                .runCommand("import %s --out %s", textFile, directory.resolve("x.lotus"))
                .getOnlyErrorLine())
        .contains("text.pt", "not a PyTorch checkpoint");
    assertThat(shell.runCommand("describe yolov9").getOnlyErrorLine())
        .contains("yolov9", "lpss-yolov5");
    assertThat(
            shell
                .runCommand("train yolov5n --data %s --out %s", datasetDirectory, referenceRun)
                .getOnlyErrorLine())
        .contains("already holds a run");
    assertThat(shell.runCommand("train --resume %s", datasetDirectory).getOnlyErrorLine())
        .contains("no run to resume");
    assertThat(
            shell
                .runCommand(
                    "train --resume %s --data %s",
                    referenceRun, SyntheticData.writeDataset(directory.resolve("fewer"), 3))
                .getLastErrorLine())
        .contains("have changed");
  }

  @ParameterizedTest
  @CsvSource({
    "yolov5n.pt, coco128, 0.5229,",
    "yolov5n-seg-strawberry.pt, strawberry, 0.6841, 0.5547"
  })
  void reproducesYolov5MetricsWithImportedCheckpoints(
      String checkpoint, String dataset, double expectedBoxMap, Double expectedMaskMap) {
    Path modelFile = directory.resolve(dataset + ".lotus");
    shell
        .runCommand(
            "import %s --out %s",
            TestDataPaths.resolveSharedData("reference/" + checkpoint), modelFile)
        .assertSuccess();

    JsonNode metrics =
        shell
            .runCommand(
                "eval %s --data %s --json", modelFile, TestDataPaths.resolveSharedData(dataset))
            .json();

    assertThat(metrics.at("/box/map50").asDouble()).isCloseTo(expectedBoxMap, within(0.01));
    if (expectedMaskMap != null) {
      assertThat(metrics.at("/mask/map50").asDouble()).isCloseTo(expectedMaskMap, within(0.02));
    }
  }

  private static byte[] readCheckpointTensors(Path runDirectory) {
    try (ZipFile zip = new ZipFile(runDirectory.resolve("checkpoint.zip").toFile())) {
      return ZipEntries.readEntry(zip, "values.safetensors", Integer.MAX_VALUE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// Omits the third column, the elapsed seconds.
  private static List<String> readMetricsRows(Path runDirectory) throws IOException {
    return Files.readAllLines(runDirectory.resolve("metrics.csv")).stream()
        .map(line -> line.replaceFirst("^([^,]*,[^,]*),[^,]*", "$1"))
        .toList();
  }
}
