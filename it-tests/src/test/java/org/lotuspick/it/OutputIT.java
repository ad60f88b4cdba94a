package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.vision.Image;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.support.io.Output;

/// A command replaces only its own earlier result for the same input, and a failed write is an
/// error.
final class OutputIT {
  private static final File FULL_DISK = new File("/dev/full");

  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void createInputsAndOpenShell() throws IOException {
    DirectoryTrees.copyRecursively(
        DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/model.lotus"),
        directory.resolve("model.lotus"));
    for (String name : List.of("monday", "tuesday")) {
      DirectoryTrees.copyRecursively(
          DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/rgbd"), directory.resolve(name));
    }
    shell = Product.RESEARCH.withWorkingDirectory(directory).shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  /// Runs `command` twice on one input, then on another, which must not modify `outputPath`.
  private static void assertReplacedOnlyForSameInput(String command, String outputPath)
      throws IOException {
    shell.runCommand(command, "monday").assertSuccess();
    shell.runCommand(command, "monday").assertSuccess();
    byte[] expectedBytes = Files.readAllBytes(directory.resolve(outputPath));
    assertThat(shell.runCommand(command, "tuesday").getLastErrorLine())
        .contains("choose another --out");
    assertThat(directory.resolve(outputPath)).hasBinaryContent(expectedBytes);
  }

  @Test
  void overwritesAnnotatedImagesOnlyForSameInput() throws IOException {
    assertReplacedOnlyForSameInput("pick %s --from-labels --out picks", "picks/000000-picks.jpg");
    assertReplacedOnlyForSameInput(
        "predict %s --model model.lotus --out found", "found/000000-found.jpg");
    assertReplacedOnlyForSameInput(
        "features model.lotus %s/images/000000.png --at backbone.p5.pool --out maps",
        "maps/000000.backbone.p5.pool.jpg");
  }

  @Test
  void overwritesMetricsAndReportsOnlyForSameInput() throws IOException {
    assertReplacedOnlyForSameInput("eval model.lotus --data %s --out scores", "scores/report.html");
    DirectoryTrees.copyRecursively(
        DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/run"), directory.resolve("monday-run"));
    DirectoryTrees.copyRecursively(
        DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/run"), directory.resolve("tuesday-run"));
    assertReplacedOnlyForSameInput("report %s-run --out page", "page/report.html");
    assertThat(shell.runCommand("report scores --out monday-run").getOnlyErrorLine())
        .contains("other results");

    Path reportFile = directory.resolve("scores/report.html");
    Files.writeString(
        reportFile, Files.readString(reportFile).replaceFirst("<meta name=\"generator\".*\n", ""));
    assertThat(Output.isSigned(reportFile)).isFalse();
    shell.runCommand("report scores").assertSuccess();
    assertThat(Output.isSigned(reportFile)).isTrue();
    Files.delete(reportFile);
    shell.runCommand("report scores").assertSuccess();
  }

  @Test
  void preservesUserFiles() {
    Path reportFile = directory.resolve("mine/report.html");
    Path tableFile = directory.resolve("paper/tables/val-mask.csv");
    AtomicFile.write(reportFile, "mine");
    AtomicFile.write(tableFile, "mine");
    Path runDirectory = DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/run");
    for (String command :
        List.of(
            "eval model.lotus --data monday --out mine",
            "report '%s' --out mine".formatted(runDirectory),
            "report '%s' --out paper".formatted(runDirectory),
            "calibrate monday --board 9x6 --square 0.025 --out mine/report.html")) {
      assertThat(shell.runCommand(command).getOnlyErrorLine()).contains("already exists");
    }
    assertThat(List.of(reportFile, tableFile))
        .allSatisfy(file -> assertThat(file).hasContent("mine"));
    assertThat(directory.resolve("mine").toFile().list()).containsExactly("report.html");
  }

  @Test
  void keepsSeparateLabelsForImagesWithSameStem() {
    Path imageDirectory = directory.resolve("same-stem");
    ImageCodec.write(imageDirectory.resolve("a.jpg"), Image.filled(32, 32, 0));
    ImageCodec.write(imageDirectory.resolve("a.png"), Image.filled(32, 32, 200));
    String commandFormat = "predict %s --model model.lotus --save %s";
    assertThat(shell.runCommand(commandFormat, "same-stem", "labelme").getOnlyErrorLine())
        .contains("a.jpg", "a.png");
    assertThat(imageDirectory.toFile().list()).hasSize(2);
    shell.runCommand(commandFormat, "same-stem", "coco").assertSuccess();
    assertThat(imageDirectory.resolve("_annotations.coco.json"))
        .content()
        .contains("a.jpg", "a.png");

    shell.runCommand(commandFormat, "same-stem/a.jpg", "labelme --out separate").assertSuccess();
    shell.runCommand(commandFormat, "same-stem/a.png", "labelme --out separate").assertSuccess();
    assertThat(directory.resolve("separate").toFile().list())
        .contains("a.jpg", "a.json", "a-png.png", "a-png.json");
  }

  @Test
  void excludesOutputDirectoryFromSource() {
    ImageCodec.write(directory.resolve("row/a.png"), Image.filled(32, 32, 0));
    ImageCodec.write(directory.resolve("row/east/b.png"), Image.filled(32, 32, 0));
    for (String flags : List.of("--out row/found", "--out row/drafts --save labelme")) {
      for (int runIndex = 0; runIndex < 2; runIndex++) {
        assertThat(
                shell
                    .runCommand("predict row --model model.lotus --json " + flags)
                    .parseJsonLines())
            .hasSize(2);
      }
    }
  }

  @Test
  void benchmarksSubdirectoriesAndSkipsUnsupportedOrCorruptFiles() {
    ImageCodec.write(directory.resolve("timed/a.png"), Image.filled(32, 32, 0));
    ImageCodec.write(directory.resolve("timed/east/b.png"), Image.filled(32, 32, 0));
    AtomicFile.write(directory.resolve("timed/c.avif"), "");
    AtomicFile.write(directory.resolve("timed/b-corrupt.jpg"), "not a JPEG");
    CommandResult result =
        shell.runCommand("bench model.lotus --images timed --seconds 0.05 --json");
    assertThat(result.json().get("images").asInt()).isEqualTo(2);
    assertThat(result.stderr()).contains("c.avif", "b-corrupt.jpg");
  }

  @Test
  void redirectsOutputAndReportsWriteErrors() {
    assertThat(shell.runCommand("parts source > parts.txt").assertSuccess().stdout()).isEmpty();
    assertThat(directory.resolve("parts.txt")).content().contains("rgbd-folder");
    assertThat(shell.runCommand("each (parts source) { echo part } > parts.txt").exitCode())
        .isZero();
    assertThat(directory.resolve("parts.txt")).content().startsWith("part\npart\n");
    assumeTrue(FULL_DISK.exists(), "there is no /dev/full");
    assertThat(shell.runCommand("parts source > /dev/full").getOnlyErrorLine())
        .contains("standard output");
  }

  @Test
  void exitsOnFullDiskOrBrokenPipe() throws IOException, InterruptedException {
    assumeTrue(FULL_DISK.exists(), "there is no /dev/full");
    String launcherPath = Product.ROBOT.home().resolve("bin/lotus").toString();
    assertWriteFails(new ProcessBuilder(launcherPath, "parts").redirectOutput(FULL_DISK).start());
    Process streamingProcess =
        new ProcessBuilder(launcherPath, "pick", "pond", "--from-labels", "--json").start();
    streamingProcess.getInputStream().close();
    assertWriteFails(streamingProcess);
  }

  private static void assertWriteFails(Process process) throws IOException, InterruptedException {
    try {
      assertThat(process.waitFor(Product.TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
      assertThat(process.errorReader().readAllAsString()).contains("standard output: ");
      assertThat(process.exitValue()).isEqualTo(2);
    } finally {
      process.destroyForcibly();
    }
  }
}
