package org.lotuspick.localization;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.part.Options;
import org.lotuspick.support.io.FormatVersion;
import org.lotuspick.support.io.Output;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/// A hand-eye calibration as JSON: `version`, `mount` (`arm` or `fixed`), the `camera`'s pose and
/// optionally the name of the `baseFrame`.
public final class CalibrationFile {
  private static final int VERSION = 1;

  /// In meters. A real camera offset is smaller, and one mistakenly given in millimeters larger.
  private static final double MAX_FLANGE_DISTANCE = 2;

  /// Lenient, since users edit these files. A NaN from Python is parsed, then rejected by key.
  private static final JsonMapper READER =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private CalibrationFile() {}

  public static HandEyeCalibration readCalibration(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      Map<String, Object> json = READER.readValue(input, new TypeReference<>() {});
      Options options = new Options("", json == null ? Map.of() : json);
      FormatVersion.requireSupportedVersion("calibration", options, VERSION);
      HandEyeCalibration.CameraMount mount =
          switch (options.text("mount").strip().toLowerCase(Locale.ROOT)) {
            case "arm" -> HandEyeCalibration.CameraMount.ARM;
            case "fixed" -> HandEyeCalibration.CameraMount.FIXED;
            default -> throw options.invalid("mount", "arm or fixed");
          };
      double maxDistance =
          mount == HandEyeCalibration.CameraMount.ARM ? MAX_FLANGE_DISTANCE : Pose.MAX_REACH;
      Pose cameraPose = Pose.read(options.section("camera"), maxDistance);
      String baseFrame = options.value("baseFrame").isPresent() ? options.text("baseFrame") : null;
      options.value("origin");
      options.value("residual");
      options.rejectUnknown();
      return new HandEyeCalibration(mount, cameraPose, baseFrame);
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    } catch (JacksonException e) {
      throw new BadInputException(file + ": not a calibration: " + e.getOriginalMessage(), e);
    } catch (BadInputException e) {
      throw e.withLocation(file);
    }
  }

  /// Throws if `file` exists and was not calibrated from the images in `sourceDirectory`.
  public static void requireReplaceable(Path file, Path sourceDirectory) {
    createOutput(sourceDirectory)
        .requireReplaceable(file, header -> referencesImageIn(header, sourceDirectory));
  }

  /// Writes `calibration`, replacing an earlier one from the images in `sourceDirectory`.
  ///
  /// @param residual the fit error as a record or a map; informational only
  public static void writeCalibration(
      Path file, Path sourceDirectory, HandEyeCalibration calibration, Object residual) {
    requireReplaceable(file, sourceDirectory);
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("version", VERSION);
    json.put("origin", createOutput(sourceDirectory).getSignature(file));
    json.put("mount", calibration.mount().name().toLowerCase(Locale.ROOT));
    if (calibration.baseFrame() != null) {
      json.put("baseFrame", calibration.baseFrame());
    }
    json.put("camera", calibration.cameraPose().toMap());
    json.put("residual", residual);
    AtomicFile.write(
        file, JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValueAsString(json) + "\n");
  }

  private static Output createOutput(Path sourceDirectory) {
    return new Output("calibrate", List.of(sourceDirectory));
  }

  /// A file without a signature identifies its input by the image path in `residual.worstPhoto`.
  private static boolean referencesImageIn(String header, Path sourceDirectory) {
    try {
      byte[] json = header.getBytes(StandardCharsets.ISO_8859_1);
      String imagePath = JsonMapper.shared().readTree(json).at("/residual/worstPhoto").asString("");
      Path image = Path.of(imagePath).toAbsolutePath().normalize();
      return !imagePath.isEmpty() && image.startsWith(sourceDirectory.toAbsolutePath().normalize());
    } catch (JacksonException | InvalidPathException _) {
      return false;
    }
  }
}
