package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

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

/// The simulator, recording and camera sources, in the assembled distribution.
final class SourcesIT {
  private static final Path CHECKOUT = Path.of(System.getProperty("lotus.checkout"));

  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void openShell() {
    shell = Product.RESEARCH.withWorkingDirectory(directory).shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void synthesizesSplitsWhoseLabelsYield3dTargets() {
    JsonNode synthResult =
        shell
            .runCommand("synth --out set --count 2 --validation 1 --seed 5 --width 640 --json")
            .json();
    assertThat(synthResult.get("images").asInt()).isEqualTo(3);
    assertThat(directory.resolve("set/data.yaml"))
        .content()
        .contains("train: train/images", "val: val/images", "[\"pod\",\"stalk\"]");
    List<JsonNode> frames =
        shell.runCommand("pick set/train --from-labels --json").parseJsonLines();
    assertThat(frames).hasSize(2);
    assertThat(frames.getFirst().findValues("position").stream().filter(JsonNode::isArray))
        .isNotEmpty()
        .allSatisfy(position -> assertThat(position.get(2).asDouble()).isBetween(0.35, 2.4));
    assertThat(shell.runCommand("synth --out set --count 1").getOnlyErrorLine())
        .contains("not empty");
    assertThat(shell.runCommand("synth --out other --seed -1").getOnlyErrorLine())
        .contains("--seed");
  }

  @Test
  void printsDemoTargetsOnRepeatedRuns() throws IOException {
    assertThat(shell.runCommand("demo").assertSuccess().stderr()).contains("simulated");
    List<JsonNode> frames = shell.runCommand("demo --json").parseJsonLines();
    assertThat(frames)
        .hasSize(4)
        .allSatisfy(frame -> assertThat(frame.findValues("position")).anyMatch(JsonNode::isArray));
    try (Stream<Path> imageFiles = Files.list(directory.resolve("runs/demo"))) {
      assertThat(imageFiles).hasSize(4);
    }
  }

  @Test
  void playsBagRecordingOnce() {
    Path bagFile = CHECKOUT.resolve("../shared/data/realsense-d435/single_depth_color_640x480.bag");
    assumeTrue(Files.exists(bagFile), "the D435 recording is absent");
    shell.runCommand("record '%s' --out d435", bagFile).assertSuccess();
    assertThat(directory.resolve("d435/depth").toFile().list()).hasSize(1);
    assertThat(directory.resolve("d435/camera.json")).content().contains("613.20", "390.43");
  }

  @Test
  void playsVideoOnce() {
    Path videoFile =
        CHECKOUT.resolve("bundles/plugins/sources/video/src/test/resources/turned.mp4");
    shell.runCommand("record '%s' --out clip", videoFile).assertSuccess();
    assertThat(directory.resolve("clip/images").toFile().list()).hasSize(5);
  }

  @Test
  void startsBundledDriverAndReportsMissingCamera() {
    assumeTrue(
        Files.isDirectory(Path.of("/proc")) && !Files.exists(Path.of("/dev/bus/usb")),
        "this machine has USB");
    assertThat(shell.runCommand("record realsense --out live").getOnlyErrorLine())
        .contains("realsense: no camera is connected");
  }
}
