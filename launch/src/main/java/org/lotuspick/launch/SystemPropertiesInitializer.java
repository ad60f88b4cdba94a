package org.lotuspick.launch;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/// Configures the framework and the native libraries before they start.
final class SystemPropertiesInitializer {
  private static final List<String> LOG_LEVELS =
      List.of("off", "error", "warn", "info", "debug", "trace");

  private SystemPropertiesInitializer() {}

  /// Sets the system properties, which bundles also see as framework properties.
  ///
  /// @throws IllegalArgumentException if `LOTUS_THREADS` or `LOTUS_LOG` is invalid
  static void setSystemProperties(List<String> arguments) {
    // Numbers are formatted with a decimal point in every locale, because scripts parse them.
    Locale.setDefault(Locale.ROOT);
    Path cacheDirectory = getCacheDirectory();
    // `robot` reserves a core for its other stages: sharing one would stall every layer of the
    // network.
    int reservedCoreCount = !arguments.isEmpty() && arguments.getFirst().equals("robot") ? 1 : 0;
    String threadCount =
        getEnvironmentVariable("LOTUS_THREADS")
            .orElse(
                String.valueOf(
                    Math.max(1, Runtime.getRuntime().availableProcessors() - reservedCoreCount)));
    if (!threadCount.matches("[1-9]\\d{0,3}")) {
      throw new IllegalArgumentException(
          "LOTUS_THREADS must be from 1 to 9999, not '" + threadCount + "'");
    }
    Map.of(
            "lotus.cache",
            cacheDirectory.toString(),
            "lotus.plugins",
            getEnvironmentVariable("LOTUS_PLUGINS")
                .map(Path::of)
                .orElse(Path.of(System.getProperty("lotus.home"), "plugins"))
                .toAbsolutePath()
                .toString(),
            "lotus.socket",
            getSocketPath(cacheDirectory).toString(),
            "lotus.threads",
            threadCount,
            "lotus.log.level",
            getLogLevel(arguments),
            "org.bytedeco.javacpp.cachedir",
            cacheDirectory.resolve("javacpp").toString())
        .forEach(System.getProperties()::putIfAbsent);
    // Without this property, JavaCPP searches for OpenCV's CUDA build and its two dozen libraries.
    System.getProperties().putIfAbsent("org.bytedeco.javacpp.platform.extension", "-cpu");
  }

  /// The level of the log on standard error. Only a robot, which runs unattended, logs by default.
  private static String getLogLevel(List<String> arguments) {
    String defaultLevel =
        Collections.indexOfSubList(arguments, List.of("robot", "start")) == 0 ? "info" : "off";
    String level =
        getEnvironmentVariable("LOTUS_LOG")
            .orElse(System.getenv("LOTUS_DEBUG") != null ? "debug" : defaultLevel)
            .toLowerCase(Locale.ROOT);
    if (!LOG_LEVELS.contains(level)) {
      throw new IllegalArgumentException(
          "LOTUS_LOG must be one of %s, not '%s'".formatted(String.join(", ", LOG_LEVELS), level));
    }
    return level;
  }

  /// `bin/lotus` sets the default of `LOTUS_CACHE`.
  private static Path getCacheDirectory() {
    return Path.of(getEnvironmentVariable("LOTUS_CACHE").orElseThrow()).toAbsolutePath();
  }

  private static Path getSocketPath(Path cacheDirectory) {
    Path socketDirectory =
        getEnvironmentVariable("XDG_RUNTIME_DIR")
            .map(runtimeDirectory -> Path.of(runtimeDirectory, "lotuspick"))
            .orElse(cacheDirectory);
    return getEnvironmentVariable("LOTUS_SOCKET")
        .map(Path::of)
        .orElse(socketDirectory.resolve("robot.sock"))
        .toAbsolutePath();
  }

  private static Optional<String> getEnvironmentVariable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }
}
