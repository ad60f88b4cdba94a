package org.lotuspick.testkit;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/// Locates real images, recordings and reference values, which are stored next to the checkout.
public final class TestDataPaths {
  private TestDataPaths() {}

  /// Resolves `relativePath` in the shared data. Skips the calling test if it does not exist.
  public static Path resolveSharedData(String relativePath) {
    Path path = getCheckoutDirectory().resolve("../shared/data").resolve(relativePath).normalize();
    assumeTrue(Files.exists(path), () -> "skipped: " + path + " is absent");
    return path;
  }

  /// The root directory of the checkout, which contains `models/`.
  public static Path getCheckoutDirectory() {
    return Path.of(System.getProperty("lotus.checkout"));
  }
}
