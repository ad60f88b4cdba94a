package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.testkit.TestDataPaths;
import tools.jackson.databind.JsonNode;

final class EvalIT {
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

  /// Returns a command that evaluates one exact detection on an image with `labelRows`.
  private String createEvalCommand(String labelRows) throws IOException {
    Path datasetDirectory = Files.createDirectories(directory.resolve("莲蓬 2"));
    ImageIO.write(
        new BufferedImage(40, 20, BufferedImage.TYPE_BYTE_GRAY),
        "png",
        datasetDirectory.resolve("池.png").toFile());
    Files.writeString(datasetDirectory.resolve("classes.txt"), "pod");
    Files.writeString(datasetDirectory.resolve("池.txt"), labelRows);
    Path resultsFile =
        Files.writeString(
            directory.resolve("results.json"),
            "[{\"image_id\": \"池\", \"category_id\": 0, \"score\": 0.9, \"bbox\": [10, 5, 20, 10]}]");
    return "eval --results '%s' --data '%s'".formatted(resultsFile, datasetDirectory);
  }

  @Test
  void matchesPycocotoolsMetrics() {
    JsonNode metrics =
        shell
            .runCommand(
                "eval --results '%s' --data '%s' --json",
                TestDataPaths.resolveSharedData("reference/strawberry-results.json"),
                TestDataPaths.resolveSharedData("strawberry"))
            .json();
    assertThat(metrics.at("/box/map50").asDouble()).isCloseTo(0.6841, within(1e-4));
    assertThat(metrics.at("/box/map").asDouble()).isCloseTo(0.4456, within(1e-4));
    assertThat(metrics.at("/mask/map50").asDouble()).isCloseTo(0.5547, within(1e-4));
    assertThat(metrics.at("/mask/map").asDouble()).isCloseTo(0.3496, within(1e-4));
    assertThat(metrics.at("/mask/classes/stem/ap50").asDouble()).isCloseTo(0.2844, within(1e-4));
  }

  @Test
  void printsMetricsToStdoutAndWarningsToStderr() throws IOException {
    CommandResult result =
        shell.runCommand(createEvalCommand("0 0.5 0.5 0.5 0.5\n".repeat(2))).assertSuccess();
    assertThat(result.stdout()).containsPattern("pod +1 +1.000").doesNotContain("mask");
    assertThat(result.stderr()).contains("duplicate labels skipped: 1");
  }

  @Test
  void reportsInvalidInputOnOneLine() throws IOException {
    assertThat(shell.runCommand("eval --data x").getOnlyErrorLine())
        .contains("either a MODEL or --results");
    assertThat(shell.runCommand("eval missing.lotus --data x").getOnlyErrorLine())
        .contains("missing.lotus");
    assertThat(shell.runCommand(createEvalCommand("\n0 0.5 0.5 1.86 0.2")).getOnlyErrorLine())
        .contains("池.txt:2: 1.86");
    assertThat(
            shell
                .runCommand(createEvalCommand("0 0.5 0.5 0.5 0.5") + " --split test")
                .getOnlyErrorLine())
        .contains("no split 'test'");
  }
}
