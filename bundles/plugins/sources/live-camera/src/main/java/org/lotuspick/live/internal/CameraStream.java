package org.lotuspick.live.internal;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.part.InvalidOptionException;
import org.lotuspick.realsense.DriverMessage;

/// Streams the latest frames of a camera. If it disconnects or its driver crashes, the stream
/// throws the cause and ends; to resume, the caller opens a new stream. The caller alone defines
/// the idle timeout.
final class CameraStream implements FrameStream {
  /// The timeout for the driver's first message, which may be an error.
  private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(20);

  /// Older frames are dropped.
  private static final Duration MAX_FRAME_AGE = Duration.ofMillis(500);

  private final String sourceName;
  private final DriverProcess driver;
  private long frameCount;
  private boolean isEnded;

  private CameraStream(String sourceName, DriverProcess driver) {
    this.sourceName = sourceName;
    this.driver = driver;
  }

  /// Blocks until the driver's first message, the startup timeout, or an interrupt.
  ///
  /// @throws DeviceUnavailableException if the camera is not connected or fails to start
  static CameraStream open(String sourceName, DriverProcess driver) {
    CameraStream stream = new CameraStream(sourceName, driver);
    try {
      var _ = stream.next(STARTUP_TIMEOUT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return stream;
  }

  @Override
  public boolean live() {
    return true;
  }

  @Override
  public Optional<Frame> next(Duration timeout) throws InterruptedException {
    if (isEnded) {
      return Optional.empty();
    }
    DriverMessage message = driver.pollMessage(timeout);
    Duration idleTime = driver.getIdleTime();
    if (message instanceof DriverMessage.DriverError(String reason, boolean isInvalidOption)) {
      close();
      throw isInvalidOption
          ? new InvalidOptionException(sourceName + ": " + reason)
          : new DeviceUnavailableException(sourceName + ": " + reason);
    }
    return message instanceof DriverMessage.Frameset frameset
            && idleTime.compareTo(MAX_FRAME_AGE) <= 0
        ? Optional.of(convertFrameset(frameset))
        : Optional.empty();
  }

  private Frame convertFrameset(DriverMessage.Frameset frameset) {
    try {
      return FrameConverter.toFrame(
          String.format(Locale.ROOT, "realsense-%06d", frameCount++), frameset);
    } catch (IllegalArgumentException e) {
      close();
      throw new DeviceUnavailableException(
          sourceName + ": the camera sent a corrupt frame: " + e.getMessage(), e);
    }
  }

  @Override
  public boolean ended() {
    return isEnded;
  }

  @Override
  public void close() {
    isEnded = true;
    driver.close();
  }
}
