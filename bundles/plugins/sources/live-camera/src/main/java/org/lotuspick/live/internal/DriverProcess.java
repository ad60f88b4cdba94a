package org.lotuspick.live.internal;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.lotuspick.realsense.DriverMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// One driver process. A reader thread retains only its latest message.
final class DriverProcess implements AutoCloseable {
  private static final Logger LOGGER = LoggerFactory.getLogger(DriverProcess.class);

  /// How long an error waits for the driver's last output, which killing the process would discard.
  private static final Duration OUTPUT_TIMEOUT = Duration.ofMillis(200);

  private final Process process;
  private final Thread outputThread;
  private final BlockingQueue<DriverMessage> latestMessage = new ArrayBlockingQueue<>(1);
  private volatile long lastMessageNanos = System.nanoTime();

  DriverProcess(Process process, DriverOutputLog outputLog) {
    this.process = process;
    outputThread =
        Thread.ofPlatform()
            .daemon()
            .name("realsense output")
            .start(() -> outputLog.logLines(process.errorReader(StandardCharsets.UTF_8)));
    Thread.ofPlatform().daemon().name("realsense").start(this::readMessages);
  }

  static DriverProcess start(List<String> command, DriverOutputLog outputLog) {
    try {
      return new DriverProcess(new ProcessBuilder(command).start(), outputLog);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// Removes and returns the latest message, waiting up to `timeout`; null on timeout.
  @Nullable DriverMessage pollMessage(Duration timeout) throws InterruptedException {
    return latestMessage.poll(timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  Duration getIdleTime() {
    return Duration.ofNanos(System.nanoTime() - lastMessageNanos);
  }

  /// Kills the process forcibly: a hung driver would ignore a graceful termination request.
  @Override
  public void close() {
    process.destroyForcibly();
  }

  private void readMessages() {
    try (var in = new DataInputStream(new BufferedInputStream(process.getInputStream()))) {
      DriverMessage message;
      do {
        message = DriverMessage.read(in);
        storeLatestMessage(message);
      } while (message instanceof DriverMessage.Frameset);
    } catch (IOException e) {
      LOGGER.debug("the driver's message stream ended", e);
      storeLatestMessage(new DriverMessage.DriverError("the camera's driver crashed"));
    } catch (RuntimeException | Error e) {
      LOGGER.debug("reading a driver message failed", e);
      storeLatestMessage(
          new DriverMessage.DriverError("reading from the camera's driver failed: " + e));
    }
  }

  private void awaitOutput() {
    try {
      outputThread.join(OUTPUT_TIMEOUT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void storeLatestMessage(DriverMessage message) {
    if (message instanceof DriverMessage.DriverError) {
      awaitOutput();
    }
    lastMessageNanos = System.nanoTime();
    latestMessage.clear();
    latestMessage.add(message);
  }
}
