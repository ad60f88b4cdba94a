package org.lotuspick.localization;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.PoseStream;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.Options;
import org.osgi.annotation.versioning.ProviderType;

/// Opens frame and pose sources from a user-supplied string, with the first part that accepts it.
@ProviderType
public interface SourceFactory {
  /// Opens `source`, a name or a path, and rejects unknown `options`.
  Lease<FrameStream> openFrameStream(String source, Options options);

  /// Opens `source`, a name or a path, with the part named `partName`.
  Lease<FrameStream> openFrameStream(String partName, String source, Options options);

  /// Opens `source`, a URL or a path, and rejects unknown `options`.
  Lease<PoseStream> openPoseStream(String source, Options options);

  /// Opens the flange poses for `calibration`, which supplies the default base frame.
  Lease<PoseStream> openPoseStream(String source, Options options, HandEyeCalibration calibration);

  /// A part's options, with the calibration's frame name as the default of `baseFrame`.
  static Options withBaseFrame(Options options, @Nullable HandEyeCalibration calibration) {
    return calibration == null || calibration.baseFrame() == null
        ? options
        : options.withDefaults(new Options("", Map.of("baseFrame", calibration.baseFrame())));
  }

  /// Returns `poseFrame` or the base frame name of `calibration`. Throws if the two differ.
  static @Nullable String reconcileBaseFrame(
      HandEyeCalibration calibration, @Nullable String poseFrame) {
    String calibrationFrame = calibration.baseFrame();
    if (poseFrame != null && calibrationFrame != null && !poseFrame.equals(calibrationFrame)) {
      throw new BadInputException(
          "the poses' baseFrame is '%s', but the calibration's is '%s'; both must name the same frame"
              .formatted(poseFrame, calibrationFrame));
    }
    return poseFrame == null ? calibrationFrame : poseFrame;
  }

  /// Resolves `source` against `directory` if that path exists, or else returns `source`. A camera
  /// name takes precedence; `./realsense` refers to a directory of that name.
  String resolveSource(String source, Path directory);

  /// Whether `source` is a physical camera. It does not open the source.
  boolean isCamera(String source);

  /// The name of the part that reads `source`. Camera parts take precedence.
  String findFrameSourceName(String source);
}
