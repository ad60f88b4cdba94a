package org.lotuspick.pipeline.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.lotuspick.pipeline.internal.PipelineFixture.waitUntil;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.part.InvalidOptionException;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.Picks;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.pick.Reason;
import org.lotuspick.api.pick.Target;
import org.lotuspick.api.sink.TargetSink;

final class PipelineTest {
  private final PipelineFixture fixture = new PipelineFixture();
  private final PipelineFixture.FakeOutlet sink = fixture.installSink("a", true);

  @AfterEach
  void closeFixture() {
    fixture.close();
  }

  private void emitFrameAndAwaitDelivery(String name) {
    fixture.emitFrame(name);
    waitUntil(() -> sink.getFrameNames().contains(name));
  }

  @Test
  void passesOnlyNewestFrameToSlowModel() {
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.inferencePermits.drainPermits();
    fixture.emitFrame("1");
    waitUntil(fixture.inferencePermits::hasQueuedThreads);
    List.of("2", "3", "4").forEach(fixture::emitFrame);
    waitUntil(() -> fixture.pipeline.getStatus().dropped() == 2);
    fixture.inferencePermits.release();
    waitUntil(() -> sink.getFrameNames().contains("1"));
    fixture.inferencePermits.release();
    waitUntil(() -> sink.getFrameNames().contains("4"));
    assertThat(sink.getFrameNames()).containsExactly("1", "4");
  }

  @Test
  void dropsFrameOlderThanMaxAge() {
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.liveFrames.add(PipelineFixture.createFrame("old", Instant.now().minusSeconds(61)));
    waitUntil(() -> fixture.pipeline.getStatus().late() == 1);
    emitFrameAndAwaitDelivery("new");
    assertThat(sink.getFrameNames()).containsExactly("new");
    assertThat(fixture.logMessages.getFirst()).contains("maxAge");
  }

  @Test
  void dropsTargetsThatExpireWhileSinkConnects() {
    sink.connectPermits.drainPermits();
    fixture.startPipeline(Map.of("sinks", "a"));
    Instant captureTime = Instant.now().minusSeconds(58);
    fixture.liveFrames.add(PipelineFixture.createFrame("old", captureTime));
    waitUntil(() ->
        sink.connectPermits.hasQueuedThreads()
            && Instant.now().isAfter(captureTime.plusMillis(60_100)));
    sink.connectPermits.release(10);
    emitFrameAndAwaitDelivery("new");
    assertThat(sink.getFrameNames()).containsExactly("new");
  }

  @Test
  void reopensCameraAfterTimeoutAndReconnect() {
    fixture.startPipeline(Map.of("sinks", "a", "cameraTimeout", 0.05));
    emitFrameAndAwaitDelivery("before");
    waitUntil(() ->
        fixture
            .pipeline
            .getStatus()
            .camera()
            .equals("no frame received within cameraTimeout (0.05 s)"));
    fixture.cameraConnected = false;
    waitUntil(() -> fixture.pipeline.getStatus().camera().equals("no camera is connected"));
    assertThat(fixture.openStreamCount).hasValue(0);
    assertThat(sink.getFrameNames()).containsExactly("before");
    fixture.cameraConnected = true;
    emitFrameAndAwaitDelivery("after");
    assertThat(sink.getFrameNames()).containsExactly("before", "after");
    waitUntil(() -> fixture.logMessages.contains("camera: working"));
  }

  @Test
  void logsMissingCameraOnceAndRetries() {
    fixture.cameraConnected = false;
    fixture.startPipeline(Map.of("sinks", "a"));
    waitUntil(() -> fixture.openAttemptCount.get() >= 3);
    assertThat(fixture.logMessages).containsExactly("camera: no camera is connected; waiting");
    assertThat(fixture.pipeline.getStatus().state()).isEqualTo("running");
    fixture.cameraConnected = true;
    emitFrameAndAwaitDelivery("1");
  }

  @Test
  void allowsRestartOfStalledCameraBundle() {
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.registry.removePart(FrameSource.class, "camera");
    waitUntil(() -> fixture.openStreamCount.get() == 0);
    fixture.installCamera();
    emitFrameAndAwaitDelivery("1");
  }

  @Test
  void isolatesBlockedAndFailingSinks() {
    PipelineFixture.FakeOutlet blockedSink = fixture.installSink("stuck", true);
    PipelineFixture.FakeOutlet failingSink = fixture.installSink("dead", true);
    blockedSink.connectPermits.drainPermits();
    failingSink.failOnSend = true;
    fixture.startPipeline(Map.of("sinks", List.of("stuck", "dead", "a")));
    emitFrameAndAwaitDelivery("0");
    waitUntil(blockedSink.connectPermits::hasQueuedThreads);
    IntStream.range(1, 20).forEach(i -> emitFrameAndAwaitDelivery("" + i));
    waitUntil(() -> fixture.logMessages.contains("sink dead: broken pipe; waiting"));
    failingSink.failOnSend = false;
    blockedSink.connectPermits.release(2);
    waitUntil(() -> blockedSink.receivedPicks.size() == 2);
    assertThat(blockedSink.getFrameNames()).containsExactly("0", "19");
    emitFrameAndAwaitDelivery("20");
    waitUntil(() -> failingSink.getFrameNames().contains("20"));
  }

  @Test
  void switchesToUpdatedSinkAndReleasesItWhileIdle() {
    fixture.startPipeline(Map.of("sinks", "a"));
    PipelineFixture.FakeOutlet updatedSink = fixture.installSink("a", true);
    fixture.emitFrame("1");
    waitUntil(() -> updatedSink.getFrameNames().contains("1"));
    fixture.registry.removePart(TargetSink.class, "a");
    waitUntil(() -> fixture.registry.getOpenLeaseCount() == 1);
    assertThat(sink.receivedPicks).isEmpty();
  }

  @Test
  void omitsInferredDepthForSinkThatCannotFlagIt() {
    PipelineFixture.FakeOutlet nonFlaggingSink = fixture.installSink("plain", false);
    fixture.startPipeline(Map.of("sinks", List.of("a", "plain"), "strategy", "inferring"));
    emitFrameAndAwaitDelivery("1");
    waitUntil(() -> !nonFlaggingSink.receivedPicks.isEmpty());
    assertThat(sink.receivedPicks.getFirst().targets().getFirst().placement().inferred()).isTrue();
    assertThat(nonFlaggingSink.receivedPicks.getFirst().targets().getFirst().placement()).isNull();
  }

  @Test
  void reportsMissingStrategyAndSendsNothing() {
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.registry.removePart(Pairing.class, "robust");
    fixture.emitFrame("1");
    waitUntil(() -> fixture.pipeline.getStatus().vision().contains("no pairing named 'robust'"));
    fixture.installStrategy("robust", false);
    emitFrameAndAwaitDelivery("2");
    assertThat(sink.getFrameNames()).containsExactly("2");
  }

  @Test
  void deliversEachRecordedFrameOnceAcrossPluginRestarts() throws InterruptedException {
    fixture.isLive = false;
    fixture.recordedFrames =
        Stream.of("1", "corrupt", "2", "3", "4", "5")
            .map(name -> PipelineFixture.createFrame(name, Instant.EPOCH))
            .toList();
    fixture.inferencePermits.drainPermits();
    fixture.inferencePermits.release(2);
    fixture.startPipeline(Map.of("sinks", "a"));
    waitUntil(fixture.inferencePermits::hasQueuedThreads);
    fixture.registry.removePart(Pairing.class, "robust");
    fixture.installCamera();
    fixture.inferencePermits.release(100_000);
    waitUntil(() -> !fixture.pipeline.getStatus().vision().equals("ok"));
    fixture.installStrategy("robust", false);
    fixture.pipeline.awaitCompletion();
    assertThat(sink.getFrameNames()).containsExactly("1", "2", "3", "4", "5");
    assertThat(fixture.logMessages).containsOnlyOnce("corrupt: truncated");
    assertThat(fixture.pipeline.getStatus().state()).isEqualTo("ended");
    assertThat(fixture.pipeline.getStatus().failed()).isOne();
  }

  @Test
  void countsQueuedFramesAsDroppedOnStop() {
    fixture.isLive = false;
    fixture.recordedFrames =
        Stream.of("1", "2", "3")
            .map(name -> PipelineFixture.createFrame(name, Instant.EPOCH))
            .toList();
    sink.connectPermits.drainPermits();
    fixture.startPipeline(Map.of("sinks", "a"));
    waitUntil(() -> !fixture.pipeline.isRunning());
    fixture.pipeline.stop();
    assertThat(fixture.pipeline.getStatus().sinks().getFirst().dropped()).isEqualTo(3);
  }

  @Test
  void keepsModelAndStrategyWhenSwapFails() {
    fixture.startPipeline(Map.of("sinks", "a"));
    assertThatThrownBy(() -> fixture.pipeline.swapModelOrStrategy(Path.of("broken"), "inferring"))
        .hasMessageContaining("not a model");
    assertThatThrownBy(() -> fixture.pipeline.swapModelOrStrategy(Path.of("boxes"), null))
        .hasMessageContaining("masks");
    assertThatThrownBy(() -> fixture.pipeline.swapModelOrStrategy(Path.of("second"), "nope"))
        .hasMessageContaining("nope");
    emitFrameAndAwaitDelivery("1");
    Target target = sink.receivedPicks.getFirst().targets().getFirst();
    assertThat(target.getClassName()).isEqualTo("first");
    assertThat(target.findMeasuredPose()).isPresent();
  }

  @Test
  void swapsAtomicallyWithoutFailedFrames() {
    fixture.startPipeline(Map.of("sinks", "a"));
    for (int i = 0; i < 1000; i++) {
      fixture.emitFrame("" + i);
      fixture.pipeline.swapModelOrStrategy(
          Path.of(i % 2 == 0 ? "second" : "first"), i % 2 == 0 ? "inferring" : "robust");
      if (i % 50 == 0) {
        emitFrameAndAwaitDelivery("check " + i);
      }
    }
    emitFrameAndAwaitDelivery("last");
    assertThat(fixture.pipeline.getStatus().failed()).isZero();
    assertThat(fixture.openModelCount).hasValue(1);
    assertThat(List.copyOf(sink.receivedPicks))
        .flatMap(Picks::targets)
        .allMatch(target ->
            target.findMeasuredPose().isPresent() == target.getClassName().equals("first"));
  }

  @Test
  void reportsAndReopensSinkThatThrowsError() {
    PipelineFixture.FakeOutlet failingSink = fixture.installSink("failing", true);
    failingSink.error = new NoClassDefFoundError("com/example/Missing");
    fixture.startPipeline(Map.of("sinks", List.of("failing", "a")));
    emitFrameAndAwaitDelivery("1");
    waitUntil(() -> failingSink.closeCount.get() == 1);
    assertThat(fixture.pipeline.getStatus().sinks().getFirst().state())
        .contains("NoClassDefFoundError: com/example/Missing");
    assertThat(fixture.pipeline.getStatus().sinks().getFirst().dropped()).isOne();
    failingSink.error = null;
    emitFrameAndAwaitDelivery("2");
    waitUntil(() -> fixture.pipeline.getStatus().sinks().getFirst().state().equals("ok"));
    assertThat(failingSink.getFrameNames()).containsExactly("2");
  }

  @Test
  void recoversFromCameraModelAndStrategyErrors() {
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.cameraError = new UnsatisfiedLinkError("camera");
    waitUntil(() -> fixture.pipeline.getStatus().camera().contains("UnsatisfiedLinkError"));
    fixture.cameraError = null;
    emitFrameAndAwaitDelivery("1");

    fixture.modelError = new OutOfMemoryError("model");
    fixture.emitFrame("2");
    waitUntil(() -> fixture.pipeline.getStatus().vision().contains("out of memory (model)"));
    fixture.modelError = null;
    emitFrameAndAwaitDelivery("3");

    fixture.registry.addPart(
        Pairing.class,
        "robust",
        _ -> {
          throw new StackOverflowError();
        });
    fixture.emitFrame("4");
    waitUntil(() -> fixture.pipeline.getStatus().vision().contains("StackOverflowError"));
    fixture.installStrategy("robust", false);
    emitFrameAndAwaitDelivery("5");
    assertThat(sink.getFrameNames()).containsExactly("1", "3", "5");
    assertThat(fixture.pipeline.getStatus().failed()).isEqualTo(2);
  }

  @Test
  void stopsWaitingWhenAllSinksAreClosed() {
    PipelineFixture.FakeOutlet pipeSink = fixture.installSink("pipe", true);
    pipeSink.pipeClosed = true;
    fixture.startPipeline(Map.of("sinks", List.of("pipe", "a")));
    Future<?> completion =
        CompletableFuture.runAsync(
            () ->
                assertThatThrownBy(fixture.pipeline::awaitCompletion)
                    .hasMessageContaining("Broken pipe"),
            Thread::startVirtualThread);
    emitFrameAndAwaitDelivery("1");
    waitUntil(() -> fixture.pipeline.getStatus().sinks().getFirst().dropped() == 1);
    assertThat(completion).failsWithin(Duration.ofMillis(300));
    sink.pipeClosed = true;
    fixture.emitFrame("2");
    assertThat(completion).succeedsWithin(Duration.ofSeconds(60));
  }

  @Test
  void reportsReasonCountsWhenAllPositionsAreRejected() {
    fixture.startPipeline(Map.of("sinks", "a", "strategy.depth.farthest", 0.5));
    emitFrameAndAwaitDelivery("1");
    emitFrameAndAwaitDelivery("2");
    assertThat(fixture.pipeline.getStatus().reasons()).isEqualTo(Map.of("out-of-range", 2L));
    assertThat(fixture.pipeline.getStatus().vision())
        .isEqualTo("no fruit has a measured position (1 out-of-range)");
  }

  @Test
  void keepsApplicableOptionsAcrossStrategySwap(@TempDir Path directory) throws IOException {
    List<Double> distances = new CopyOnWriteArrayList<>();
    fixture.registry.addPart(
        PointLocator.class,
        "robust",
        options -> {
          distances.add(options.number("distance", 0.03));
          return (_, _) -> Optional.empty();
        });
    fixture.configFile =
        Files.writeString(
            directory.resolve("robot.yaml"),
            "strategy: {locator: {distance: 0.05}, depth: {farthest: 0.5}}");
    fixture.startPipeline(Map.of("sinks", "a"));
    fixture.pipeline.swapModelOrStrategy(null, "inferring");
    emitFrameAndAwaitDelivery("1");
    fixture.pipeline.swapModelOrStrategy(null, "robust");
    emitFrameAndAwaitDelivery("2");
    assertThat(distances).last().isEqualTo(0.05);
    fixture.pipeline.stop();
    fixture.startPipeline(Map.of("sinks", "a", "strategy", "inferring"));
    emitFrameAndAwaitDelivery("3");
    assertThat(sink.receivedPicks)
        .flatMap(Picks::targets)
        .map(Target::reason)
        .containsExactly(Reason.OUT_OF_RANGE, Reason.OUT_OF_RANGE);
  }

  @Test
  void prefersCameraOverDirectoryOfSameName(@TempDir Path directory) throws IOException {
    Files.createDirectory(directory.resolve("camera"));
    fixture.configFile = Files.writeString(directory.resolve("robot.yaml"), "version: 1");
    fixture.startPipeline(Map.of("sinks", "a"));
    assertThat(fixture.pipeline.getStatus().source()).isEqualTo("camera");
    emitFrameAndAwaitDelivery("1");
  }

  @Test
  void passesCalibrationBaseFrameToSinks(@TempDir Path directory) throws IOException {
    Path calibrationFile =
        Files.writeString(
            directory.resolve("hand-eye.json"),
            """
            {"mount": "fixed", "baseFrame": "base",
             "camera": {"position": [0, 0, 1], "orientation": [0, 0, 0, 1]}}
            """);
    PipelineFixture.FakeOutlet namedSink = new PipelineFixture.FakeOutlet(true);
    fixture.registry.addPart(
        TargetSink.class,
        "named",
        (options, _) -> {
          namedSink.baseFrame = options.text("baseFrame", "base_link");
          return namedSink;
        });
    String calibrationPath = calibrationFile.toString();
    assertThatThrownBy(() ->
            fixture.startPipeline(
                Map.of("calibration", calibrationPath, "sinks.named.baseFrame", "base_link")))
        .hasMessageContainingAll("'base'", "'base_link'");
    assertThatThrownBy(() ->
            fixture.startPipeline(Map.of("calibration", calibrationPath, "poses", "poses.txt")))
        .hasMessageContaining("mount is fixed");
    fixture.startPipeline(Map.of("calibration", calibrationPath, "sinks", List.of("a", "named")));
    emitFrameAndAwaitDelivery("1");
    assertThat(namedSink.baseFrame).isEqualTo("base");
    assertThat(sink.receivedPicks.getFirst().baseFrame()).isEqualTo("base");
  }

  @Test
  void retriesCameraByTypeOfErrorAndNotByMessage() {
    Map<String, Object> config = Map.of("source", Map.of("use", "camera", "rate", 15));
    fixture.cameraConnected = false;
    fixture.disconnectError = new InvalidOptionException("unsupported preset");
    assertThatThrownBy(() -> fixture.startPipeline(config)).hasMessage("unsupported preset");

    fixture.disconnectError = new DeviceUnavailableException("no camera supports source.rate 15");
    fixture.startPipeline(config);
    assertThat(fixture.pipeline.getStatus().camera()).contains("source.rate");
    fixture.cameraConnected = true;
    waitUntil(() -> fixture.openStreamCount.get() == 1);
  }

  @Test
  void rejectsInvalidConfigWithoutLeakingResources() {
    assertThatThrownBy(() -> fixture.startPipeline(Map.of("sinks", List.of("a", "nope"))))
        .hasMessageContaining("no sink named 'nope'");
    assertThatThrownBy(() -> fixture.startPipeline(Map.of("sinks.a.colour", "red")))
        .hasMessageContaining("sinks.a.colour");
    assertThatThrownBy(
            () -> fixture.startPipeline(Map.of("source", Map.of("use", "camera", "rate", "fast"))))
        .hasMessageContaining("source.rate");
  }
}
