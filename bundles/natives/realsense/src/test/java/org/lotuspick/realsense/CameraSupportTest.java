package org.lotuspick.realsense;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CameraSupportTest {
  private static final String D435_PRODUCT_ID = "0B07";

  private static StreamConfig createConfig(String preset, boolean isDefaultMode) {
    return new StreamConfig(
        "12", 1280, 720, 1280, 720, 30, StreamConfig.PRESETS.indexOf(preset), isDefaultMode);
  }

  @Test
  void rejectsDefaultPresetOnlyOnD455OrD457() throws IOException {
    StreamConfig config = createConfig("default", true);
    for (String productId : List.of("0B5C", "abcd")) {
      assertThatThrownBy(() -> config.adaptToDevice(productId, "3.2"))
          .hasMessageContaining("source.preset");
      assertThat(createConfig("hand", true).adaptToDevice(productId, ""))
          .isEqualTo(createConfig("hand", true));
    }
    assertThat(config.adaptToDevice(D435_PRODUCT_ID, "3.2")).isEqualTo(config);
  }

  @Test
  void adaptsOnlyDefaultModeToUsb2() throws IOException {
    assertThat(createConfig("keep", true).adaptToDevice(D435_PRODUCT_ID, "2.1"))
        .isEqualTo(new StreamConfig("12", 640, 480, 640, 480, 15, 0, true));
    assertThat(createConfig("keep", false).adaptToDevice(D435_PRODUCT_ID, "2.1").width())
        .isEqualTo(1280);
  }

  @Test
  void roundTripsConfigThroughCommandLine() {
    StreamConfig config = createConfig("hand", true);
    List<String> command = config.buildCommand();
    List<String> arguments =
        command.subList(command.indexOf(DriverMain.class.getName()) + 1, command.size());
    assertThat(StreamConfig.parse(arguments.toArray(String[]::new))).isEqualTo(config);
  }

  @Test
  void reportsConnectedUnsupportedCamera(@TempDir Path devicesDirectory) throws IOException {
    Files.createDirectory(devicesDirectory.resolve("1-0"));
    Path productFile = Files.createDirectory(devicesDirectory.resolve("2-1")).resolve("product");
    Files.writeString(productFile, "USB Keyboard\n");
    assertThat(UsbDevices.explainMissingCamera(devicesDirectory))
        .isEqualTo("no camera is connected");
    Files.writeString(productFile, "RealSense(TM) Depth Camera 436\n");
    assertThat(UsbDevices.explainMissingCamera(devicesDirectory)).contains("Camera 436;", "2.53.1");
  }
}
