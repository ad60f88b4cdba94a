package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.ModelFile;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.recipe.internal.DefaultRecipeLoader;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The robot distribution, with a small untrained network on a small simulated pond.
final class RobotIT {
  /// `-Dlotus.swaps=1000` runs the soak test of `docs/robot.md`.
  private static final int SWAP_COUNT = Integer.getInteger("lotus.swaps", 20);

  @TempDir static Path directory;
  private static Product robot;

  @BeforeAll
  static void writeModelsAndConfig() throws IOException {
    Recipe recipe =
        new DefaultRecipeLoader(TestDataPaths.getCheckoutDirectory().resolve("models"))
            .loadRecipe("yolov5n-seg")
            .withSettings(List.of("scale=[0.125, 0.33]"));
    ModelBuilder modelBuilder = new DefaultModelBuilder(TestParts.fromClassPath());
    for (String fruitClass : List.of("pod", "bud")) {
      ModelFile.writeModel(
          directory.resolve(fruitClass + ".lotus"),
          modelBuilder.buildNetwork(recipe, List.of(fruitClass, "stalk"), List.of()).toModel());
    }
    Files.writeString(directory.resolve("broken.lotus"), "no model");
    Files.writeString(
        directory.resolve("robot.yaml"),
        """
        source: {use: pond, width: 160}
        model: pod.lotus
        size: 64
        confidence: 0.001
        maxAge: 60
        cameraTimeout: 60
        """);
    robot =
        Product.ROBOT
            .withWorkingDirectory(directory)
            .withEnvironmentVariable("LOTUS_THREADS", "1")
            .withEnvironmentVariable("LOTUS_SOCKET", directory.resolve("robot.sock").toString());
  }

  private static JsonNode getStatus(Shell shell) {
    return shell.runCommand("robot status --json").json();
  }

  private static void waitForStatus(Shell shell, Predicate<JsonNode> condition) {
    await().atMost(Product.TIMEOUT).until(() -> condition.test(getStatus(shell)));
  }

  private static void waitForMoreSentFrames(Shell shell) {
    long initialSentCount = getStatus(shell).at("/sinks/0/sent").asLong();
    waitForStatus(shell, status -> status.at("/sinks/0/sent").asLong() > initialSentCount + 1);
  }

  @Test
  void containsNoTrainingBundles() {
    assertThat(robot.run("help").assertSuccess().stdout())
        .contains("robot start")
        .doesNotContain("\ntrain");
    assertThat(robot.home().resolve("bundles/org.lotuspick.pipeline.jar")).exists();
    assertThat(robot.home().resolve("bundles/org.lotuspick.training.jar")).doesNotExist();
  }

  @Test
  void printsOneLinePerRecordedFrameAndExits() {
    List<JsonNode> lines =
        robot
            .run("robot", "start", "--config", "robot.yaml", "--set", "source.frames=3")
            .parseJsonLines();
    assertThat(lines)
        .map(line -> line.get("source").asString())
        .containsExactly("pond-000000", "pond-000001", "pond-000002");
    assertThat(lines).allMatch(line -> line.get("targets").isArray());
  }

  @Test
  void exitsWithErrorOnBrokenPipe() throws Exception {
    Process process = robot.createProcess("robot", "start", "--config", "robot.yaml");
    try {
      assertThat(process.inputReader(StandardCharsets.UTF_8).readLine()).contains("pond-");
      process.getInputStream().close();
      assertThat(process.waitFor(Product.TIMEOUT)).isTrue();
      assertThat(process.exitValue()).isEqualTo(2);
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void failsWaitWhenSinkDropsFrames() throws IOException {
    try (Shell shell = robot.shell();
        ServerSocket unresponsiveServer =
            new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      CommandResult result =
          shell.runCommand(
              "robot start --config robot.yaml --wait --set source.frames=1 --set 'sinks.rosbridge.url=ws://localhost:%d'",
              unresponsiveServer.getLocalPort());
      assertThat(result.getLastErrorLine()).contains("1 did not reach a sink");
    }
  }

  @Test
  void requiresExplicitModelForLiveCamera() {
    assertThat(robot.run("robot", "start").getOnlyErrorLine()).contains("--model");
  }

  @Test
  void rejectsBaseFrameMismatchBetweenSinkAndPoses() throws IOException {
    Files.writeString(
        directory.resolve("arm.json"),
        """
        {"version": 1, "mount": "arm", "camera": {"position": [0, 0, 0], "orientation": [0, 0, 0, 1]}}
        """);
    try (ServerSocket unresponsiveServer =
        new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Files.writeString(
          directory.resolve("frames.yaml"),
          """
          source: {use: pond, width: 160, frames: 1}
          model: pod.lotus
          calibration: arm.json
          poses: {use: "%1$s", baseFrame: base}
          sinks: {rosbridge: {url: "%1$s"}}
          """
              .formatted("ws://localhost:" + unresponsiveServer.getLocalPort()));

      assertThat(robot.run("robot", "start", "--config", "frames.yaml").getLastErrorLine())
          .contains("'base'", "sinks.rosbridge", "'base_link'");
      assertThat(
              robot
                  .run(
                      "robot",
                      "start",
                      "--config",
                      "frames.yaml",
                      "--set",
                      "sinks.rosbridge.baseFrame=base")
                  .stderr())
          .as("with matching base frames, the pipeline starts and requests a pose")
          .contains("no arm pose");
    }
  }

  @Test
  void reportsMissingCameraOnceAndExitsOnSignal() {
    try (ProductProcess robotProcess =
        robot.startCommand("robot", "start", "realsense:000", "--model", "pod.lotus")) {
      robotProcess.waitUntil(() -> Files.exists(directory.resolve("robot.sock")));
      JsonNode status = robot.run("attach", "robot", "status", "--json").json();
      assertThat(status.get("state").asString()).isEqualTo("running");
      assertThat(robotProcess.getStderr())
          .contains("camera: " + status.get("camera").asString() + "; waiting\n")
          .containsOnlyOnce("; waiting")
          .containsOnlyOnce("WARN StageHealth: camera failed")
          .contains("DeviceUnavailableException", "\tat ");
      robotProcess.getHandle().destroy();
      assertThat(robotProcess.waitForExit().stdout()).isEmpty();
      assertThat(directory.resolve("robot.sock")).doesNotExist();
    }
  }

  @Test
  void acceptsCommandsThroughSocketWhenHeadless() throws IOException {
    try (ProductProcess robotProcess =
        robot.startCommand(
            "robot",
            "start",
            "--config",
            "robot.yaml",
            "--sink",
            "jsonl,page",
            "--set",
            "sinks.page.port=0")) {
      robotProcess.waitUntil(() ->
          !robotProcess.getStdout().isEmpty() && Files.exists(directory.resolve("robot.sock")));
      try (Shell shell = new Shell(robot.startCommand("attach"))) {
        assertThat(shell.runCommand("robot swap --model broken.lotus").getOnlyErrorLine())
            .contains("broken.lotus");
        assertThat(Files.getPosixFilePermissions(directory.resolve("robot.sock")))
            .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        shell.runCommand("robot swap --model bud.lotus --strategy paper").assertSuccess();
        assertThat(getStatus(shell).get("strategy").asString()).isEqualTo("paper");

        long sinkBundleId = shell.findBundleId("org.lotuspick.jsonl");
        shell.runCommand("stop " + sinkBundleId).assertSuccess();
        waitForStatus(
            shell,
            status -> status.at("/sinks/0/state").asString().contains("no sink named 'jsonl'"));
        shell.runCommand("update " + sinkBundleId + "; start " + sinkBundleId).assertSuccess();
        waitForMoreSentFrames(shell);

        long sourceBundleId = shell.findBundleId("org.lotuspick.pond");
        shell.runCommand("stop " + sourceBundleId).assertSuccess();
        waitForStatus(shell, status -> !status.get("camera").asString().equals("streaming"));
        shell.runCommand("start " + sourceBundleId).assertSuccess();
        waitForMoreSentFrames(shell);

        URI pageUri = URI.create(getStatus(shell).at("/sinks/1/destination").asString());
        assertThat(sendGetRequest(pageUri, "/", "localhost")).contains("<title>LotusPick");
        String frameResponse = sendGetRequest(pageUri, "/frame", "localhost");
        byte[] jpeg =
            Base64.getDecoder()
                .decode(
                    JsonMapper.shared()
                        .readTree(frameResponse.substring(frameResponse.indexOf('{')))
                        .get("jpeg")
                        .asString());
        assertThat(ImageCodec.read(Files.write(directory.resolve("page.jpg"), jpeg)).width())
            .isEqualTo(160);
        assertThat(sendGetRequest(pageUri, "/frame", "other.invalid")).startsWith("HTTP/1.1 403");
      }
      assertThat(robot.run("attach", "robot", "stop", "--json").json().get("state").asString())
          .isEqualTo("stopped");
      robotProcess.waitForExit().assertSuccess();
    }
  }

  @Test
  void swapsWithoutFrameLossOrMemoryGrowth() throws IOException {
    // The heap is fixed and pre-touched: RSS growth is native, and a heap leak throws an error.
    try (Shell shell =
        robot
            .withEnvironmentVariable("LOTUS_JAVA_OPTIONS", "-Xms128m -Xmx128m -XX:+AlwaysPreTouch")
            .shell()) {
      shell
          .runCommand("robot start --config robot.yaml --set sinks.jsonl.file=swaps.jsonl")
          .assertSuccess();
      List<Long> residentMegabytes = new ArrayList<>();
      for (int roundIndex = 0; roundIndex < 10; roundIndex++) {
        for (int pairIndex = 0; pairIndex < SWAP_COUNT / 20; pairIndex++) {
          shell.runCommand("robot swap --model bud.lotus --strategy paper").assertSuccess();
          shell.runCommand("robot swap --model pod.lotus --strategy robust").assertSuccess();
        }
        waitForMoreSentFrames(shell);
        residentMegabytes.add(shell.getProcess().readResidentMegabytes());
      }
      JsonNode finalStatus = shell.runCommand("robot stop --json").json();
      System.out.printf(
          "%d swaps, %s frames, resident MB after each tenth: %s%n",
          SWAP_COUNT, finalStatus.get("frames"), residentMegabytes);
      assertThat(finalStatus.get("failed").asInt()).isZero();
      assertThat(finalStatus.at("/sinks/0/state").asString()).isEqualTo("ok");
      assertThat(residentMegabytes.getLast() - residentMegabytes.get(4)).isLessThan(40);
    }
  }

  private static String sendGetRequest(URI pageUri, String path, String hostHeader)
      throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), pageUri.getPort())) {
      socket
          .getOutputStream()
          .write(
              "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n"
                  .formatted(path, hostHeader)
                  .getBytes(StandardCharsets.US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
