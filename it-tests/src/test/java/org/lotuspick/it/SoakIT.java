package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// Runs the robot distribution while its camera driver is killed and its bundles are restarted.
final class SoakIT {
  /// `-Dlotus.frames=100000` runs the soak test of `docs/robot.md`.
  private static final int FRAME_COUNT = Integer.getInteger("lotus.frames", 400);

  private static final int ROUND_COUNT = Math.max(2, FRAME_COUNT / 10_000);
  private static final List<String> UPDATED_BUNDLES =
      List.of("jsonl", "robust-strategy", "live-camera");

  @TempDir Path directory;

  private final List<Instant> disconnectTimes = new ArrayList<>();
  private final List<Instant> reconnectTimes = new ArrayList<>();

  @Test
  void recoversWithoutStaleFramesOrResourceLeaks() throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/self/fd")), "skipped: open files are read from /proc");
    List<Long> residentMegabytes = new ArrayList<>();
    List<Long> openFileCounts = new ArrayList<>();
    try (Shell shell = createProductWithMockCamera().shell()) {
      shell
          .runCommand(
              "robot start realsense --model '%s' --set size=32 --set confidence=0.004 --set sinks.jsonl.file=targets.jsonl",
              DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2/model.lotus"))
          .assertSuccess();
      for (int round = 1; round <= ROUND_COUNT; round++) {
        waitForSentFrames(shell, 1);
        disconnectAndReconnectCamera(shell);
        for (String bundleName : UPDATED_BUNDLES) {
          long bundleId = shell.findBundleId("org.lotuspick." + bundleName);
          shell
              .runCommand("stop %s; update %s; start %s", bundleId, bundleId, bundleId)
              .assertSuccess();
          waitForSentFrames(shell, 20);
        }
        waitForSentFrames(shell, FRAME_COUNT / ROUND_COUNT);
        residentMegabytes.add(shell.getProcess().readResidentMegabytes());
        try (Stream<Path> fileDescriptors =
            Files.list(Path.of("/proc/" + shell.getProcess().getHandle().pid() + "/fd"))) {
          openFileCounts.add(fileDescriptors.count());
        }
      }
      shell.runCommand("robot stop").assertSuccess();
    }

    List<Instant> captureTimes;
    try (Stream<String> lines = Files.lines(directory.resolve("targets.jsonl"))) {
      captureTimes =
          lines
              .map(line -> Instant.parse(JsonMapper.shared().readTree(line).get("time").asString()))
              .toList();
    }
    List<Long> recoveryMillis = new ArrayList<>();
    for (int round = 0; round < ROUND_COUNT; round++) {
      Instant disconnectTime = disconnectTimes.get(round);
      Instant firstCaptureTime =
          captureTimes.stream().filter(disconnectTime::isBefore).findFirst().orElseThrow();
      assertThat(firstCaptureTime)
          .as("first capture time after the disconnect")
          .isAfter(reconnectTimes.get(round));
      recoveryMillis.add(Duration.between(reconnectTimes.get(round), firstCaptureTime).toMillis());
    }
    System.out.printf(
        "%d frames; resident MB %s; open files %s; recoveries in ms %s%n",
        captureTimes.size(), residentMegabytes, openFileCounts, recoveryMillis);

    assertThat(captureTimes).hasSizeGreaterThan(FRAME_COUNT).isSorted();
    assertThat(residentMegabytes.getLast() - residentMegabytes.get((ROUND_COUNT - 1) / 2))
        .isLessThan(40);
    assertThat(openFileCounts.getLast()).isLessThanOrEqualTo(openFileCounts.getFirst() + 2);
  }

  /// While the camera is disconnected, nothing may be sent once the in-flight frames are stale.
  private void disconnectAndReconnectCamera(Shell shell) throws Exception {
    Path markerFile = Files.createFile(directory.resolve("unplugged"));
    for (ProcessHandle driver : shell.getProcess().getHandle().children().toList()) {
      driver.destroyForcibly();
      driver.onExit().join();
    }
    disconnectTimes.add(Instant.now());
    shell
        .getProcess()
        .waitUntil(() -> !getStatus(shell).get("camera").asString().equals("streaming"));
    Thread.sleep(1100);
    long sentCount = getSentCount(shell);
    Thread.sleep(400);
    assertThat(getSentCount(shell)).isEqualTo(sentCount);
    reconnectTimes.add(Instant.now());
    Files.delete(markerFile);
    waitForSentFrames(shell, 1);
  }

  /// Copies the distribution, and patches its RealSense jar to run [MockCameraDriver] as the
  /// driver.
  private Product createProductWithMockCamera() throws IOException {
    Path home = DirectoryTrees.copyRecursively(Product.ROBOT.home(), directory.resolve("robot"));
    Path sourceFile =
        Files.writeString(
            directory.resolve("DriverMain.java"),
            """
            package org.lotuspick.realsense;
            public class DriverMain {
              public static void main(String[] arguments) throws Exception {
                org.lotuspick.it.MockCameraDriver.main(arguments);
              }
            }
            """);
    int exitCode =
        java.util.spi.ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                sourceFile.toString());
    assertThat(exitCode).isZero();
    try (FileSystem jar =
            FileSystems.newFileSystem(home.resolve("bundles/org.lotuspick.realsense.jar"));
        InputStream mockClassStream =
            MockCameraDriver.class.getResourceAsStream("MockCameraDriver.class")) {
      Files.write(
          jar.getPath("org/lotuspick/realsense/DriverMain.class"),
          Files.readAllBytes(directory.resolve("DriverMain.class")));
      Files.copy(
          mockClassStream,
          Files.createDirectories(jar.getPath("org/lotuspick/it"))
              .resolve("MockCameraDriver.class"));
    }
    Files.write(directory.resolve("sample.rgb"), SyntheticData.createSample(0).image().rgb());
    // The heap is fixed and pre-touched: RSS growth is native, and a heap leak throws an error.
    return new Product(
        home, directory, Map.of("LOTUS_JAVA_OPTIONS", "-Xms128m -Xmx128m -XX:+AlwaysPreTouch"));
  }

  private static void waitForSentFrames(Shell shell, long frameCount) {
    long expectedSentCount = getSentCount(shell) + frameCount;
    // Frequent polling would use more CPU time than processing the frames.
    await()
        .atMost(Product.TIMEOUT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(Math.clamp(frameCount, 100, 2000)))
        .until(() -> getSentCount(shell) >= expectedSentCount);
  }

  private static long getSentCount(Shell shell) {
    return getStatus(shell).at("/sinks/0/sent").asLong();
  }

  private static JsonNode getStatus(Shell shell) {
    return shell.runCommand("robot status --json").json();
  }
}
