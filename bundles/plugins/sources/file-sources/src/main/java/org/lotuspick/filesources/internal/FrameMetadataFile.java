package org.lotuspick.filesources.internal;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.part.Options;

/// `frames/NAME.json`: a frame's timestamp, end-effector pose and base frame.
final class FrameMetadataFile {
  private FrameMetadataFile() {}

  /// Returns `frame` with the metadata in `file`, or unchanged if the file does not exist.
  static Frame readMetadata(Path file, Frame frame) {
    return Files.exists(file)
        ? JsonFiles.readObject(file, options -> addMetadata(frame, options))
        : frame;
  }

  private static Frame addMetadata(Frame frame, Options options) {
    Frame result = options.value("time").isEmpty() ? frame : frame.withTime(readTimestamp(options));
    if (options.value("armPose").isPresent()) {
      result = result.withArmPose(Pose.read(options.section("armPose")));
    }
    return options.value("baseFrame").isEmpty()
        ? result
        : result.withBaseFrame(options.text("baseFrame"));
  }

  static void writeMetadata(Path file, Frame frame) {
    Map<String, Object> json = new LinkedHashMap<>();
    if (frame.time() != null) {
      json.put("time", frame.time().toString());
    }
    if (frame.armPose() != null) {
      Map<String, Object> poseJson = new LinkedHashMap<>(frame.armPose().toMap());
      if (frame.armPose().position().norm() > Pose.MAX_REACH) {
        poseJson.put("unit", "m");
      }
      json.put("armPose", poseJson);
    }
    if (frame.baseFrame() != null) {
      json.put("baseFrame", frame.baseFrame());
    }
    if (!json.isEmpty()) {
      AtomicFile.write(file, JsonFiles.MAPPER.writeValueAsString(json) + "\n");
    }
  }

  private static Instant readTimestamp(Options options) {
    return TimestampParser.parse(options.text("time"))
        .orElseThrow(() -> options.invalid("time", TimestampParser.FORMAT_DESCRIPTION));
  }
}
