package org.lotuspick.localization;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.camera.HandEyeCalibration;
import org.lotuspick.api.camera.Pose;
import org.lotuspick.api.camera.Vector3;
import tools.jackson.databind.json.JsonMapper;

class CalibrationFileTest {
  private static final HandEyeCalibration FIXED_CALIBRATION =
      new HandEyeCalibration(HandEyeCalibration.CameraMount.FIXED, Pose.IDENTITY, "base");

  @TempDir Path directory;

  private Path writeCalibrationFile(String json) throws IOException {
    return Files.writeString(directory.resolve("calibration.json"), json);
  }

  @ParameterizedTest
  @CsvSource({"fixed, 25, -720, 1200", "arm, 30, 0, 80", "arm, 3, 0, 8"})
  void requiresUnitForPositionNotInMeters(String mount, int x, int y, int z) throws IOException {
    String json =
        """
        {"mount": "%s", "camera": {"position": %s, "orientation": [0, 0, 0, 1]}}
        """
            .formatted(mount, List.of(x, y, z));
    Path file = writeCalibrationFile(json);
    assertThatThrownBy(() -> CalibrationFile.readCalibration(file))
        .hasMessageContainingAll("calibration.json", "camera.position", "millimeters");
    HandEyeCalibration calibration =
        CalibrationFile.readCalibration(
            writeCalibrationFile(json.replace("}}", ", \"unit\": \"mm\"}}")));
    assertThat(calibration.cameraPose().position().times(1000).distanceTo(new Vector3(x, y, z)))
        .isLessThan(1e-9);
    assertThat(calibration.baseFrame()).isNull();
  }

  @Test
  void acceptsCommentsTrailingCommasAndMixedCase() throws IOException {
    Path file =
        writeCalibrationFile(
            """
            // Left arm
            {"mount": "Fixed", "baseFrame": "base",
             "camera": {"position": [0, 0, 0], "orientation": [0, 0, 0, 1]},}
            """);
    assertThat(CalibrationFile.readCalibration(file)).isEqualTo(FIXED_CALIBRATION);
  }

  @Test
  void overwritesOnlyCalibrationFromSameImages() throws IOException {
    Path leftDirectory = directory.resolve("left");
    Path rightDirectory = directory.resolve("right");
    Path file = writeCalibrationFile("{\"notes\": 1}");
    assertThatThrownBy(() ->
            CalibrationFile.writeCalibration(file, leftDirectory, FIXED_CALIBRATION, Map.of()))
        .hasMessageContaining("already exists");

    // A legacy file has no signature and identifies its input only by `worstPhoto`.
    writeCalibrationFile(
        JsonMapper.shared()
            .writeValueAsString(
                Map.of(
                    "residual",
                    Map.of("worstPhoto", leftDirectory.resolve("images/3.png").toString()))));
    for (int iteration = 0; iteration < 2; iteration++) {
      assertThatThrownBy(() ->
              CalibrationFile.writeCalibration(file, rightDirectory, FIXED_CALIBRATION, Map.of()))
          .hasMessageContaining("already exists");
      CalibrationFile.writeCalibration(file, leftDirectory, FIXED_CALIBRATION, Map.of());
      assertThat(CalibrationFile.readCalibration(file)).isEqualTo(FIXED_CALIBRATION);
    }
  }
}
