package org.lotuspick.api.camera;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Image;

/// One image from a source, with its optional depth and metadata.
///
/// @param name an image path, or a name that is unique within the stream, such as `pond-000012`
/// @param camera the color camera's intrinsics; may be null only if `depth` is null
/// @param time the capture timestamp; null if the source has none, as for image files
/// @param armPose the flange pose in the robot's base frame at capture time
/// @param baseFrame the name of that base frame, if the source specifies one
public record Frame(
    String name,
    Image colour,
    @Nullable Intrinsics camera,
    @Nullable DepthImage depth,
    @Nullable Instant time,
    @Nullable Pose armPose,
    @Nullable GroundTruth truth,
    @Nullable String baseFrame) {
  /// Requires intrinsics if there is depth, and that their size matches the color image.
  public Frame {
    if (depth != null && camera == null) {
      throw new IllegalArgumentException("depth requires the color camera's intrinsics");
    }
    if (camera != null
        && (camera.width() != colour.width() || camera.height() != colour.height())) {
      throw new IllegalArgumentException(
          "the image is %d x %d, but its intrinsics are for %d x %d"
              .formatted(colour.width(), colour.height(), camera.width(), camera.height()));
    }
  }

  /// Creates a frame with an unnamed base frame.
  public Frame(
      String name,
      Image colorImage,
      @Nullable Intrinsics intrinsics,
      @Nullable DepthImage depthImage,
      @Nullable Instant timestamp,
      @Nullable Pose armPose,
      @Nullable GroundTruth groundTruth) {
    this(name, colorImage, intrinsics, depthImage, timestamp, armPose, groundTruth, null);
  }

  /// Creates a frame without depth or metadata.
  public static Frame of(String name, Image colorImage) {
    return new Frame(name, colorImage, null, null, null, null, null);
  }

  /// Returns a copy with the capture `timestamp`.
  public Frame withTime(Instant timestamp) {
    return new Frame(name, colour, camera, depth, timestamp, armPose, truth, baseFrame);
  }

  /// Returns a copy with `armPose`, the flange pose in the base frame.
  public Frame withArmPose(Pose armPose) {
    return new Frame(name, colour, camera, depth, time, armPose, truth, baseFrame);
  }

  /// Returns a copy with the base frame name `baseFrame`.
  public Frame withBaseFrame(String baseFrame) {
    return new Frame(name, colour, camera, depth, time, armPose, truth, baseFrame);
  }

  /// Returns a copy with `groundTruth`.
  public Frame withTruth(GroundTruth groundTruth) {
    return new Frame(name, colour, camera, depth, time, armPose, groundTruth, baseFrame);
  }
}
