package org.lotuspick.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.felix.framework.Felix;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.wiring.FrameworkWiring;

/// Runs Felix with a distribution's bundles. Its storage is per process and has no copies of them,
/// so any number of frameworks can run from one read-only directory.
final class FelixLauncher implements AutoCloseable {
  /// Used by the shell bundle, but never started: its activator would open a second console.
  private static final String JLINE_BUNDLE_NAME = "org.apache.felix.gogo.jline";

  private static final Path SHARED_MEMORY_DIRECTORY = Path.of("/dev/shm");

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(15);

  private final Path homeDirectory;
  private final Path storageDirectory;
  private final Felix felix;

  FelixLauncher(Path homeDirectory) throws IOException {
    this.homeDirectory = homeDirectory;
    // Felix writes about 300 small files at each start, which takes 100 ms on a disk.
    storageDirectory =
        Files.isWritable(SHARED_MEMORY_DIRECTORY)
            ? Files.createTempDirectory(SHARED_MEMORY_DIRECTORY, "lotuspick-")
            : Files.createTempDirectory("lotuspick-");
    Map<String, String> frameworkProperties =
        new HashMap<>(
            Map.of(
                Constants.FRAMEWORK_STORAGE,
                storageDirectory.toString(),
                "lotus.library",
                JLINE_BUNDLE_NAME,
                "felix.log.level",
                "0",
                "felix.resolver.parallelism",
                "1",
                // Standard output is reserved for results. `doctor` reports the same errors.
                "ds.log.enabled",
                String.valueOf(System.getenv("LOTUS_DEBUG") != null),
                // An engine, once loaded, stays loaded between commands.
                "ds.delayed.keepInstances",
                "true"));
    // File Install synchronizes the bundles with the plug-in directory. It installs a jar once it
    // is unchanged for one poll interval, and installs existing jars before its start returns.
    Map.of(
            "dir",
            System.getProperty("lotus.plugins"),
            "filter",
            ".*\\.jar",
            "subdir.mode",
            "skip",
            "poll",
            "300",
            "noInitialDelay",
            "true",
            "tmpdir",
            storageDirectory.resolve("plugins").toString(),
            "log.level",
            "0")
        .forEach((key, value) -> frameworkProperties.put("felix.fileinstall." + key, value));
    felix = new Felix(frameworkProperties);
  }

  /// Starts every bundle. A bundle that fails is logged, and the others still start.
  void startFramework() throws BundleException, IOException {
    felix.start();
    List<Bundle> bundles = new ArrayList<>();
    for (String directoryName : List.of("natives", "bundles")) {
      for (Path file : listBundleFiles(homeDirectory.resolve(directoryName))) {
        try {
          // Felix decodes percent signs in a reference, and nothing else.
          bundles.add(
              felix
                  .getBundleContext()
                  .installBundle("reference:file:" + file.toString().replace("%", "%25")));
        } catch (BundleException e) {
          System.err.println(file + ": " + e.getMessage());
        }
      }
    }
    // One resolve operation is faster than one per bundle. Failures are logged on start.
    felix.adapt(FrameworkWiring.class).resolveBundles(bundles);
    // Plug-ins start last, so that their dependencies are available.
    bundles.sort(
        Comparator.comparing(
            bundle -> "org.apache.felix.fileinstall".equals(bundle.getSymbolicName())));
    for (Bundle bundle : bundles) {
      try {
        if (!JLINE_BUNDLE_NAME.equals(bundle.getSymbolicName())) {
          bundle.start();
        }
      } catch (BundleException e) {
        System.err.println(bundle.getSymbolicName() + " did not start: " + e.getMessage());
      }
    }
  }

  /// Runs the shell bundle's console, and returns its exit status.
  @SuppressWarnings("unchecked") // The launcher shares only the JDK's types with the bundles.
  int run(List<String> arguments) throws InvalidSyntaxException {
    BundleContext context = felix.getBundleContext();
    for (var consoleReference :
        context.getServiceReferences(ToIntFunction.class, "(lotus.console=true)")) {
      return context.getService(consoleReference).applyAsInt(arguments);
    }
    System.err.println(homeDirectory + ": the shell bundle is not running");
    return 1;
  }

  @Override
  public void close() throws BundleException, IOException {
    try {
      Thread.interrupted();
      felix.stop();
      felix.waitForStop(STOP_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    try (Stream<Path> files = Files.walk(storageDirectory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    }
  }

  /// Lists jars, and bundles unpacked into directories so that Felix need not extract nested jars.
  private static List<Path> listBundleFiles(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file ->
              file.toString().endsWith(".jar")
                  || Files.exists(file.resolve("META-INF/MANIFEST.MF")))
          .sorted()
          .toList();
    }
  }
}
