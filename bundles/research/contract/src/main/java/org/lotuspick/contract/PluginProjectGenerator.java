package org.lotuspick.contract;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;

/// Generates a plug-in's Maven project from the example of a role.
///
/// @param homeDirectory the distribution that the project is compiled against and tested in
/// @param pluginDirectory the directory into which its build installs the bundle
public record PluginProjectGenerator(Path homeDirectory, Path pluginDirectory) {
  private static final Pattern NAME_PATTERN = Pattern.compile("[a-z][a-z0-9]*(-[a-z0-9]+)*");

  /// Writes the project to `projectDirectory`, and returns the source file to edit.
  public Path writeProject(String role, String name, Path projectDirectory) throws IOException {
    if (!NAME_PATTERN.matcher(name).matches()) {
      throw new BadInputException(
          "a part's name is lower-case words and hyphens, such as my-gate, not '%s'"
              .formatted(name));
    }
    if (Files.exists(projectDirectory)) {
      throw new BadInputException(
          projectDirectory + " already exists; choose another name or --out");
    }
    String exampleClassName = toPascalCase(role) + "Example";
    // The suffix avoids name collisions with the role's interface and with JDK classes.
    String className = toPascalCase(name) + "Part";
    Path sourceFile = projectDirectory.resolve("src/main/java/plugin/" + className + ".java");
    String templateSource =
        readResource("/examples/" + exampleClassName + ".java")
            .orElseThrow(() ->
                new BadInputException(
                    "there is no example of the role '%s' to start from".formatted(role)));
    AtomicFile.write(
        sourceFile,
        templateSource
            .replace("org.lotuspick.examples", "plugin")
            .replace(exampleClassName, className)
            .replace("\"example\"", '"' + name + '"'));
    Map<String, String> placeholderValues =
        Map.of(
            "role",
            role,
            "name",
            name,
            "home",
            homeDirectory.toString(),
            "plugins",
            pluginDirectory.toString(),
            "launcher",
            File.separatorChar == '/' ? "lotus" : "lotus.cmd");
    AtomicFile.write(
        projectDirectory.resolve("pom.xml"),
        Pattern.compile("@(\\w+)@")
            .matcher(readResource("plugin-pom.xml").orElseThrow())
            .replaceAll(placeholder ->
                Matcher.quoteReplacement(
                    escapeXml(requireNonNull(placeholderValues.get(placeholder.group(1)))))));
    // A build of a few seconds never amortizes C2 compilation, and shares cores with a job.
    AtomicFile.write(
        projectDirectory.resolve(".mvn/jvm.config"), "-XX:TieredStopAtLevel=1\n-XX:+UseSerialGC\n");
    return sourceFile;
  }

  private static String toPascalCase(String kebabCaseName) {
    return Pattern.compile("(?:^|-)(.)")
        .matcher(kebabCaseName)
        .replaceAll(match -> Matcher.quoteReplacement(match.group(1).toUpperCase(Locale.ROOT)));
  }

  private static Optional<String> readResource(String name) throws IOException {
    try (InputStream in = PluginProjectGenerator.class.getResourceAsStream(name)) {
      return in == null
          ? Optional.empty()
          : Optional.of(new String(in.readAllBytes(), StandardCharsets.UTF_8));
    }
  }

  private static String escapeXml(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }
}
