package org.lotuspick.realsense;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/// The device and stream configuration for the driver.
///
/// @param serialNumber empty for any camera
/// @param presetIndex an index into [#PRESETS]
/// @param isDefaultMode whether the user specified neither a resolution nor a frame rate
public record StreamConfig(
    String serialNumber,
    int width,
    int height,
    int depthWidth,
    int depthHeight,
    int frameRate,
    int presetIndex,
    boolean isDefaultMode) {
  /// The D400 series' depth presets, in librealsense's order. `keep` changes nothing.
  public static final List<String> PRESETS =
      List.of("keep", "default", "hand", "high-accuracy", "high-density", "medium-density");

  private static final List<String> D455_D457_PRODUCT_IDS = List.of("0B5C", "ABCD");
  private static final String CACHE_DIRECTORY_PROPERTY = "org.bytedeco.javacpp.cachedir";

  /// Adapts this configuration to a device. USB 2 lacks the bandwidth for the default mode, so it
  /// falls back to 640 x 480 at 15 fps.
  ///
  /// @param productId in hexadecimal, and `usbVersion` such as `3.2`, as librealsense reports them
  /// @throws UnsupportedPresetException if librealsense would apply another camera's preset
  StreamConfig adaptToDevice(String productId, String usbVersion)
      throws UnsupportedPresetException {
    if (PRESETS.get(presetIndex).equals("default")
        && D455_D457_PRODUCT_IDS.contains(productId.toUpperCase(Locale.ROOT))) {
      throw new UnsupportedPresetException(
          "source.preset 'default' would give this D455 or D457 the D405's values in librealsense 2.53.1; use 'keep'");
    }
    return isDefaultMode && usbVersion.startsWith("2")
        ? new StreamConfig(serialNumber, 640, 480, 640, 480, 15, presetIndex, true)
        : this;
  }

  /// Returns the command line that starts the driver process.
  public List<String> buildCommand() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The parent reports a crash; core dumps would only fill the disk.
    command.addAll(List.of("-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"));
    command.addAll(List.of("-Xmx256m", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
    String cacheDirectory = System.getProperty(CACHE_DIRECTORY_PROPERTY);
    if (cacheDirectory != null) {
      command.add("-D" + CACHE_DIRECTORY_PROPERTY + "=" + cacheDirectory);
    }
    command.addAll(List.of("-cp", getBundleJar().toString(), DriverMain.class.getName()));
    Stream.of(width, height, depthWidth, depthHeight, frameRate, presetIndex, isDefaultMode)
        .forEach(value -> command.add(value.toString()));
    command.add("serial=" + serialNumber);
    return command;
  }

  /// Parses the arguments produced by [#buildCommand].
  static StreamConfig parse(String... arguments) {
    int[] numbers = Stream.of(arguments).limit(6).mapToInt(Integer::parseInt).toArray();
    String serialNumber = arguments[7].substring("serial=".length());
    boolean isDefaultMode = Boolean.parseBoolean(arguments[6]);
    return new StreamConfig(
        serialNumber,
        numbers[0],
        numbers[1],
        numbers[2],
        numbers[3],
        numbers[4],
        numbers[5],
        isDefaultMode);
  }

  private static Path getBundleJar() {
    try {
      return Path.of(
          StreamConfig.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException("the RealSense bundle was not installed from a file", e);
    }
  }
}
