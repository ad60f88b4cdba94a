package org.lotuspick.live.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.camera.Distortion;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Vector3;
import org.lotuspick.api.part.InvalidOptionException;
import org.lotuspick.api.part.Options;

@Timeout(120)
class CameraStreamTest {
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

  private final List<String> driverOutput = new CopyOnWriteArrayList<>();

  @TempDir Path directory;

  private void setCameraState(String state) {
    AtomicFile.write(directory.resolve("state"), state);
  }

  private CameraStream openStream(String state) {
    setCameraState(state);
    List<String> command =
        List.of(
            ProcessHandle.current().info().command().orElseThrow(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            StubDriver.class.getName(),
            directory.resolve("state").toString());
    return CameraStream.open(
        "realsense",
        DriverProcess.start(command, new DriverOutputLog(driverOutput::add, System::nanoTime)));
  }

  private static Frame awaitFrame(FrameStream stream) throws InterruptedException {
    Optional<Frame> frame = Optional.empty();
    while (frame.isEmpty()) {
      frame = stream.next(POLL_TIMEOUT);
    }
    return frame.get();
  }

  @Test
  void logsOutputOfCrashedDriver() {
    assertThatThrownBy(() -> openStream("crash")).isInstanceOf(DeviceUnavailableException.class);
    assertThat(driverOutput).contains("usb transfer failed");
  }

  @Test
  void reportsInvalidOptionOfDriver() {
    assertThatThrownBy(() -> openStream("preset")).isInstanceOf(InvalidOptionException.class);
  }

  @Test
  void limitsRateAndLineLengthAcrossDriverProcesses() {
    AtomicLong clockNanos = new AtomicLong();
    DriverOutputLog outputLog = new DriverOutputLog(driverOutput::add, clockNanos::get);
    for (int i = 0; i < 1000; i++) {
      outputLog.logLines(Reader.of("repeated\n" + i + "x".repeat(2000) + "\n"));
    }
    assertThat(driverOutput)
        .hasSize(DriverOutputLog.MAX_LINES_PER_INTERVAL + 1)
        .allMatch(line -> line.length() <= DriverOutputLog.MAX_LINE_LENGTH);
    assertThat(driverOutput).containsOnlyOnce("repeated");
    assertThat(driverOutput.getLast()).startsWith("dropping");

    clockNanos.set(DriverOutputLog.INTERVAL.toNanos());
    outputLog.logLines(Reader.of("reconnected"));
    assertThat(driverOutput).endsWith("reconnected");
  }

  @AfterEach
  void assertDriverProcessesExited() {
    ProcessHandle.current()
        .children()
        .forEach(child -> assertThat(child.onExit()).succeedsWithin(Duration.ofSeconds(20)));
  }

  @Test
  void convertsFramesetWithColumnMajorExtrinsics() throws InterruptedException {
    try (FrameStream stream = openStream("on")) {
      Frame frame = awaitFrame(stream);
      assertThat(frame.colour().rgb()).containsExactly(1, 2, 3, 4, 5, 6);
      assertThat(frame.camera())
          .isEqualTo(
              new Intrinsics(
                  2,
                  1,
                  615,
                  616,
                  1,
                  0.5,
                  new Distortion(
                      Distortion.DistortionModel.INVERSE_BROWN_CONRADY,
                      List.of(0.25, 0.0, 0.0, 0.0, 0.0))));
      assertThat(frame.depth().metres(0, 0)).isCloseTo(4, within(1e-6));
      assertThat(
              frame
                  .depth()
                  .depthToColor()
                  .apply(new Vector3(1, 0, 0))
                  .distanceTo(new Vector3(0.015, 1, 0)))
          .isLessThan(1e-6);
    }
  }

  @ParameterizedTest
  @CsvSource({"crash, the camera's driver crashed", "unplugged, unplugged"})
  void endsStreamOnErrorAndReopensAfterReconnect(String state, String expectedMessage)
      throws InterruptedException {
    try (FrameStream stream = openStream("on")) {
      setCameraState(state);
      assertThatThrownBy(
              () -> {
                while (true) {
                  awaitFrame(stream);
                }
              })
          .isInstanceOf(DeviceUnavailableException.class)
          .hasMessage("realsense: " + expectedMessage);
      assertThat(stream.ended()).isTrue();
      assertThat(stream.next(POLL_TIMEOUT)).isEmpty();
    }
    Instant reconnectTime = Instant.now();
    try (FrameStream reopenedStream = openStream("on")) {
      assertThat(awaitFrame(reopenedStream).time()).isAfter(reconnectTime);
    }
  }

  static Stream<Throwable> listReaderFailures() {
    return Stream.of(new OutOfMemoryError("Java heap space"), new IllegalStateException("closed"));
  }

  @ParameterizedTest
  @MethodSource("listReaderFailures")
  void reportsAnyFailureOfTheReaderThreadAndKillsTheDriver(Throwable failure) {
    FailingProcess process = new FailingProcess(failure);
    assertThatThrownBy(
            () -> CameraStream.open("realsense", new DriverProcess(process, new DriverOutputLog())))
        .hasMessage("realsense: reading from the camera's driver failed: " + failure);
    assertThat(process.isDestroyed).isTrue();
  }

  @Test
  void keepsStreamOpenAfterReadTimeout() throws InterruptedException {
    try (FrameStream stream = openStream("once")) {
      assertThat(stream.next(Duration.ofMillis(2200))).isEmpty();
      assertThat(stream.ended()).isFalse();
    }
  }

  @Test
  void reportsMissingCameraAsBadInput() {
    assertThatThrownBy(() -> openStream("no camera is connected"))
        .isInstanceOf(DeviceUnavailableException.class)
        .hasMessage("realsense: no camera is connected");
  }

  @Test
  void reportsMissingCameraFromRealDriverWithoutUsb() {
    assumeTrue(
        System.getProperty("os.name").equals("Linux") && !Files.exists(Path.of("/dev/bus/usb")),
        "this machine has USB");
    assertThatThrownBy(() -> new RealSenseSource().open("realsense:0123", Options.none()))
        .hasMessageStartingWith("realsense:0123: no camera is connected");
  }

  @Test
  void acceptsOnlyRealSenseSourceNames() {
    assertThat(
            Stream.of("realsense", "realsense:0123", "realsense:", "realsense-d435", "realsense2")
                .filter(new RealSenseSource()::accepts))
        .containsExactly("realsense", "realsense:0123");
  }
}
