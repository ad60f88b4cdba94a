package org.lotuspick.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.lotuspick.testkit.TestDataPaths;

/// An assembled distribution, started through its own `bin/lotus`.
///
/// @param workingDirectory the checkout, unless changed with [#withWorkingDirectory]
public record Product(Path home, Path workingDirectory, Map<String, String> environment) {
  public static final Product RESEARCH = locateDistribution("research");
  public static final Product ROBOT = locateDistribution("robot");

  static final Duration TIMEOUT = Duration.ofMinutes(5);

  private static Product locateDistribution(String name) {
    Path home =
        TestDataPaths.getCheckoutDirectory()
            .resolve("features/%s/target/lotuspick-%s".formatted(name, name));
    return new Product(home, TestDataPaths.getCheckoutDirectory(), Map.of());
  }

  /// Returns a copy that runs in `workingDirectory`.
  public Product withWorkingDirectory(Path workingDirectory) {
    return new Product(home, workingDirectory, environment);
  }

  /// Returns a copy whose environment also has `variable` set to `value`.
  public Product withEnvironmentVariable(String variable, String value) {
    Map<String, String> extendedEnvironment = new HashMap<>(environment);
    extendedEnvironment.put(variable, value);
    return new Product(home, workingDirectory, extendedEnvironment);
  }

  /// Runs one command to completion. Each of `arguments` is converted with `toString`.
  public CommandResult run(Object... arguments) {
    try (ProductProcess process = startCommand(arguments)) {
      return process.waitForExit();
    }
  }

  /// Starts a command without waiting for it to exit.
  public ProductProcess startCommand(Object... arguments) {
    return new ProductProcess(createProcess(arguments));
  }

  /// Starts a command whose output the caller reads.
  public Process createProcess(Object... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(home.resolve("bin/lotus")), Stream.of(arguments))
                .map(String::valueOf)
                .toList());
    builder.directory(workingDirectory.toFile()).environment().putAll(environment);
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// Starts a container that reads commands from standard input until it is closed.
  public Shell shell() {
    return new Shell(startCommand());
  }
}
