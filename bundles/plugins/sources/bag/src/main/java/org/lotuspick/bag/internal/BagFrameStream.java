package org.lotuspick.bag.internal;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.Intrinsics;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.vision.Image;

/// Streams each color image of a recording once, with the depth image that is closest in time.
final class BagFrameStream implements FrameStream {
  /// A depth image with a larger time difference to the color image is dropped.
  private static final Duration MAX_TIME_DIFFERENCE = Duration.ofMillis(100);

  private static final Pattern TOPIC_PATTERN =
      Pattern.compile("/device_0/sensor_\\d+/(Color_0|Depth_0|option)/(.*)");

  private final Path file;
  private final RosBagReader bagReader;
  private final StreamMetadata colorMetadata = new StreamMetadata("color");
  private final StreamMetadata depthMetadata = new StreamMetadata("depth");

  /// The sensor's depth unit, for images that specify none; 0 if unknown.
  private float defaultDepthUnit;

  /// A color image is buffered until the next one: its depth image and its stream's extrinsics may
  /// follow it in the file.
  private @Nullable RawImage pendingColor;

  private @Nullable RawImage closestDepth;
  private @Nullable RawImage latestDepth;
  private int frameIndex;
  private boolean isEnded;

  BagFrameStream(Path file, RosBagReader bagReader) {
    this.file = file;
    this.bagReader = bagReader;
  }

  @Override
  public boolean live() {
    return false;
  }

  @Override
  public Optional<Frame> next(Duration timeout) {
    if (isEnded) {
      return Optional.empty();
    }
    try {
      return Optional.of(readFrame());
    } catch (IOException | IllegalArgumentException | BadInputException e) {
      isEnded = true;
      String message = "%s: frame %d: %s".formatted(file, frameIndex, e.getMessage());
      throw switch (e) {
        case IOException cause -> BadInputException.of(file, cause).withMessage(message);
        case BadInputException cause -> cause.withMessage(message);
        default -> new BadInputException(message, e);
      };
    }
  }

  private Frame readFrame() throws IOException {
    RawImage colorImage = pendingColor == null ? readNextColorImage() : pendingColor;
    if (colorImage == null) {
      throw new FileFormatException("the file contains no color stream recorded by librealsense");
    }
    pendingColor = colorImage;
    closestDepth = latestDepth;
    pendingColor = readNextColorImage();
    isEnded = pendingColor == null;
    String stem = file.getFileName().toString().replaceFirst("(?i)\\.bag$", "");
    String name = String.format(Locale.ROOT, "%s-%06d", stem, frameIndex);
    Image image = colorImage.decodeColor();
    Intrinsics intrinsics = colorMetadata.getIntrinsics();
    DepthImage frameDepthImage =
        closestDepth == null
                || closestDepth.getTimeDifference(colorImage).compareTo(MAX_TIME_DIFFERENCE) > 0
            ? null
            : decodeDepth(closestDepth);
    Frame frame =
        new Frame(name, image, intrinsics, frameDepthImage, colorImage.captureTime(), null, null);
    frameIndex++;
    return frame;
  }

  /// Reads up to the next color image, and processes the metadata and depth messages before it.
  private @Nullable RawImage readNextColorImage() throws IOException {
    RosBagReader.Message message;
    while ((message = bagReader.readNextMessage()) != null) {
      Matcher topicMatcher = TOPIC_PATTERN.matcher(message.topic());
      if (!topicMatcher.matches()) {
        continue;
      }
      StreamMetadata metadata =
          topicMatcher.group(1).equals("Color_0") ? colorMetadata : depthMetadata;
      switch (topicMatcher.group(2)) {
        case "Depth Units/value", "Depth_Units/value" ->
            defaultDepthUnit = message.reader().readFloat32();
        case "info/camera_info" -> metadata.readCameraInfo(message.reader());
        case "tf/0" -> metadata.readExtrinsics(message.reader());
        case "image/data" -> {
          if (metadata.equals(colorMetadata)) {
            return RawImage.of(message);
          }
          updateDepthCandidates(RawImage.of(message));
        }
        default -> {}
      }
    }
    return null;
  }

  private void updateDepthCandidates(RawImage depthImage) {
    latestDepth = depthImage;
    if (closestDepth == null
        || (pendingColor != null && pendingColor.isCloserTo(depthImage, closestDepth))) {
      closestDepth = depthImage;
    }
  }

  private DepthImage decodeDepth(RawImage depthImage) throws IOException {
    float depthUnit = depthImage.depthUnit() == 0 ? defaultDepthUnit : depthImage.depthUnit();
    if (depthUnit == 0) {
      throw new FileFormatException("the depth stream has no unit");
    }
    Pose depthToColor =
        colorMetadata.getReferenceToSensor().times(depthMetadata.getReferenceToSensor().inverse());
    // Converted via the decimal string, so that 0.001f becomes 0.001.
    double metersPerValue = Double.parseDouble(Float.toString(depthUnit));
    return new DepthImage(
        depthMetadata.getIntrinsics(), depthToColor, metersPerValue, depthImage.decodeDepth());
  }

  @Override
  public boolean ended() {
    return isEnded;
  }

  @Override
  public void close() {
    try {
      bagReader.close();
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }
}
