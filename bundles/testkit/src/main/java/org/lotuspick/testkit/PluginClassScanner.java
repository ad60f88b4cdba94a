package org.lotuspick.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.part.Part;

/// Finds this project's classes that are annotated with [Part].
final class PluginClassScanner {
  private PluginClassScanner() {}

  static List<Class<?>> findPartClasses() {
    List<Class<?>> partClasses = new ArrayList<>();
    try {
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        Path path = Path.of(entry);
        if (Files.isRegularFile(path) && entry.endsWith(".jar")) {
          try (FileSystem jar = FileSystems.newFileSystem(path)) {
            partClasses.addAll(scanDirectory(jar.getPath("/")));
          }
        } else if (!path.endsWith("test-classes")) {
          partClasses.addAll(scanDirectory(path));
        }
      }
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    return partClasses;
  }

  private static List<Class<?>> scanDirectory(Path root)
      throws IOException, ClassNotFoundException {
    List<Class<?>> partClasses = new ArrayList<>();
    Path packageDirectory = root.resolve("org/lotuspick");
    if (Files.isDirectory(packageDirectory)) {
      try (Stream<Path> files = Files.walk(packageDirectory)) {
        for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
          String className =
              root.relativize(file)
                  .toString()
                  .replaceAll("[/\\\\]", ".")
                  .replaceAll("\\.class$", "");
          Class<?> type =
              Class.forName(className, false, PluginClassScanner.class.getClassLoader());
          if (type.isAnnotationPresent(Part.class)) {
            partClasses.add(type);
          }
        }
      }
    }
    return partClasses;
  }
}
