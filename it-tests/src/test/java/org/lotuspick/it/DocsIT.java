package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.testkit.TestDataPaths;

/// Runs each `launch/lotus` line of the documentation on a few small images.
final class DocsIT {
  private static final Pattern COMMAND_PATTERN = Pattern.compile("(?m)^ *launch/lotus ([^#\n]*)");
  private static final Pattern OUTPUT_OPTION_PATTERN = Pattern.compile("--out (\\S+)");
  private static final Pattern LINK_PATTERN = Pattern.compile("]\\(([^)#:]*)(?:#([^)]*))?\\)");

  /// These commands need a camera, a robot arm, a cluster or outside weights, and are tested
  /// separately.
  private static final Pattern EXCLUDED_COMMAND_PATTERN =
      Pattern.compile("realsense|calibrate|slurm|^import");

  @TempDir Path directory;

  @Test
  void runsEveryDocumentedCommand() throws IOException {
    DirectoryTrees.copyRecursively(
        TestDataPaths.getCheckoutDirectory().resolve("models"), directory.resolve("models"));
    Files.writeString(directory.resolve("robot.yaml"), "source: {use: pond, width: 160}\n");
    Files.writeString(directory.resolve("detections.json"), "[]");
    List<String> commands = new ArrayList<>();
    for (Path page : listPages()) {
      COMMAND_PATTERN
          .matcher(Files.readString(page).replaceAll("\\\\\n *", ""))
          .results()
          .map(match -> match.group(1).strip())
          .filter(EXCLUDED_COMMAND_PATTERN.asPredicate().negate())
          .forEach(commands::add);
    }
    assertThat(commands).hasSizeGreaterThan(30);

    try (Shell shell = Product.RESEARCH.withWorkingDirectory(directory).shell()) {
      shell.runCommand("synth --out synthetic --count 6 --width 320 --ripeness").assertSuccess();
      shell.runCommand("convert synthetic --to labelme --out photos").assertSuccess();
      DirectoryTrees.copyRecursively(
          directory.resolve("synthetic/images"), directory.resolve("new-photos"));
      for (String command : commands.stream().map(DocsIT::reduceWorkload).distinct().toList()) {
        for (var outputOption : OUTPUT_OPTION_PATTERN.matcher(command).results().toList()) {
          DirectoryTrees.deleteRecursively(directory.resolve(outputOption.group(1)));
        }
        CommandResult result = shell.runCommand(command);
        assertThat(result.exitCode()).as("%s%n%s", command, result.stderr()).isZero();
      }
    }
  }

  @Test
  void resolvesEveryLink() throws IOException {
    List<String> brokenLinks = new ArrayList<>();
    for (Path page : listPages()) {
      for (var link : LINK_PATTERN.matcher(Files.readString(page)).results().toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        if (!Files.exists(target)
            || (link.group(2) != null && !readHeadingAnchors(target).contains(link.group(2)))) {
          brokenLinks.add(page.getFileName() + link.group());
        }
      }
    }
    assertThat(brokenLinks).isEmpty();
  }

  private static List<String> readHeadingAnchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(line ->
            line.toLowerCase(java.util.Locale.ROOT)
                .replaceAll("[^a-z0-9 -]", "")
                .strip()
                .replace(' ', '-'))
        .toList();
  }

  /// The README comes first, since it trains the model that the other pages use.
  private static List<Path> listPages() {
    Path checkout = TestDataPaths.getCheckoutDirectory();
    List<Path> pages = new ArrayList<>(List.of(checkout.resolve("README.md")));
    pages.addAll(DirectoryTrees.listRecursively(checkout.resolve("docs")));
    pages.addAll(DirectoryTrees.listRecursively(checkout.resolve("models")));
    return pages.stream().filter(page -> page.toString().endsWith(".md")).toList();
  }

  /// Reduces the epochs, sizes and counts in `command`. YOLOv5's weights cannot be committed.
  private static String reduceWorkload(String command) {
    String reducedCommand =
        command
            .replaceAll(" --(weights yolov5n.pt|(epochs|size|scale) \\S+)", "")
            .replaceAll("--(count|validation|frames) \\d+", "--$1 2");
    String tinyModelOptions = " --epochs 1 --size 64 --set scale=[0.0625,0.33] --set optimizer=sgd";
    return reducedCommand
        + switch (command.split(" ", 2)[0]) {
          case "train" -> tinyModelOptions;
          case "study" -> tinyModelOptions + " --estimate";
          case "synth" -> " --width 160";
          case "bench" -> " --seconds 0" + (command.contains("--train") ? tinyModelOptions : "");
          case "new" -> " --out plug-in";
          case "robot" ->
              (command.contains("page") ? " --set sinks.page.port=0" : "") + "; robot stop";
          default -> "";
        };
  }
}
