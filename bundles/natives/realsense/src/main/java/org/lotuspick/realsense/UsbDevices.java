package org.lotuspick.realsense;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/// Lists USB devices through Linux sysfs, including the cameras that librealsense ignores.
final class UsbDevices {
  static final Path SYSFS_DIRECTORY = Path.of("/sys/bus/usb/devices");

  private UsbDevices() {}

  /// Returns the error message for the case that librealsense found no camera.
  static String explainMissingCamera(Path devicesDirectory) {
    List<String> cameraNames = listCameraNames(devicesDirectory);
    return cameraNames.isEmpty()
        ? "no camera is connected"
        : "librealsense 2.53.1 cannot open the connected %s; it does not support the D421, D436, D535, D555 or D585, and other models need its udev rules"
            .formatted(String.join(", ", cameraNames));
  }

  private static List<String> listCameraNames(Path devicesDirectory) {
    try (Stream<Path> entries = Files.list(devicesDirectory)) {
      return entries
          .map(UsbDevices::readProductName)
          .filter(name -> name.contains("RealSense"))
          .sorted()
          .toList();
    } catch (IOException _) {
      return List.of(); // Not Linux.
    }
  }

  private static String readProductName(Path deviceDirectory) {
    try {
      return Files.readString(deviceDirectory.resolve("product")).strip();
    } catch (IOException _) {
      return ""; // An interface, or a device without a name.
    }
  }
}
