package org.lotuspick.commands.internal;

import static org.osgi.framework.Constants.BUNDLE_SYMBOLICNAME;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.lotuspick.commands.internal.DoctorCommand.BundleError;
import org.lotuspick.support.io.Directories;
import org.osgi.framework.Bundle;

/// Finds the jars in the plug-in directory that were not installed as bundles, with the cause.
final class PluginJarDiagnostics {
  private PluginJarDiagnostics() {}

  static List<BundleError> findRejectedJars(Path pluginDirectory, Bundle[] bundles) {
    List<BundleError> errors = new ArrayList<>();
    for (Path file : Directories.listEntries(pluginDirectory)) {
      String fileName = String.valueOf(file.getFileName());
      if (fileName.endsWith(".jar")) {
        findRejectionCause(file, bundles)
            .ifPresent(cause -> errors.add(new BundleError(fileName, cause)));
      }
    }
    return errors;
  }

  private static Optional<String> findRejectionCause(Path jar, Bundle[] bundles) {
    try (JarFile jarFile = new JarFile(jar.toFile())) {
      Manifest manifest = jarFile.getManifest();
      String symbolicName =
          manifest == null ? null : manifest.getMainAttributes().getValue(BUNDLE_SYMBOLICNAME);
      if (symbolicName == null) {
        return Optional.of("not a bundle: its manifest has no " + BUNDLE_SYMBOLICNAME);
      }
      String locationSuffix = jar.toFile().toURI().getRawPath().replaceFirst(".*/", "/");
      if (Stream.of(bundles).anyMatch(bundle -> bundle.getLocation().endsWith(locationSuffix))) {
        return Optional.empty();
      }
      boolean isDuplicate =
          Stream.of(bundles).anyMatch(bundle -> symbolicName.equals(bundle.getSymbolicName()));
      return Optional.of(
          isDuplicate
              ? "another bundle already has the symbolic name " + symbolicName
              : "not installed: it is still being written, or its manifest is not valid");
    } catch (IOException e) {
      return Optional.of("not a jar, or corrupt: " + e.getMessage());
    }
  }
}
