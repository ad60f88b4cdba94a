package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ContainerIT {
  private static Shell shell;

  @BeforeAll
  static void openShell() {
    shell = Product.RESEARCH.shell();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @Test
  void startsAllBundlesAndSatisfiesAllComponents() {
    for (Product product : List.of(Product.RESEARCH, Product.ROBOT)) {
      CommandResult doctorResult = product.run("doctor", "--json");
      assertThat(doctorResult.json().get("problems")).isEmpty();
      assertThat(doctorResult.json().get("components").asInt()).isPositive();
      assertThat(doctorResult.stderr()).isEmpty();
    }
  }

  @Test
  void printsHelpWithExampleForEveryCommand() {
    List<String> commandNames =
        shell
            .runCommand("help")
            .stdout()
            .lines()
            .skip(1)
            .takeWhile(line -> !line.isEmpty())
            .map(line -> line.substring(0, line.indexOf("  ")))
            .toList();
    assertThat(commandNames).contains("parts", "doctor");
    for (String commandName : commandNames) {
      assertThat(shell.runCommand("help " + commandName).assertSuccess().stdout())
          .contains("Usage: " + commandName, "--json", "Example:\n  " + commandName);
    }
  }

  @Test
  void disablesOnlyCommandsThatNeedMissingService() {
    long bundleId = shell.findBundleId("org.lotuspick.registry");
    shell.runCommand("stop " + bundleId).assertSuccess();
    try {
      assertThat(shell.runCommand("parts").getOnlyErrorLine()).contains("'parts'", "doctor");
      assertThat(shell.runCommand("doctor").assertSuccess().stdout())
          .contains("stopped", "PartsCommand needs org.lotuspick.api.part.PluginRegistry");
    } finally {
      shell.runCommand("start " + bundleId).assertSuccess();
    }
    assertThat(shell.runCommand("parts --json").json().isArray()).isTrue();
  }

  @Test
  void reportsInvalidInputOnOneLine() {
    assertThat(shell.runCommand("parts --jsn").getOnlyErrorLine()).contains("did you mean --json");
    assertThat(shell.runCommand("prats").getOnlyErrorLine())
        .contains("unknown command 'prats'", "parts");
    assertThat(shell.runCommand("stop 9999").getOnlyErrorLine()).contains("stop");
    assertThat(shell.runCommand("echo )").getOnlyErrorLine()).isNotEmpty();
  }

  @Test
  void suggestsEquivalentsOfOtherToolsTerms() {
    Map.of(
            "quit",
            "'exit'",
            "val",
            "'eval'",
            "predict pond --imgsz 64",
            "--size",
            "predict pond --conf 0.5",
            "--confidence",
            "predict pond --iou 0.5",
            "--nms-iou",
            "train --batch-size 4",
            "--batch",
            "train --lr0=0.1",
            "--set optimizer.rate=VALUE",
            "robot start --conf 0.5",
            "--set confidence=VALUE",
            "help cbma",
            "'cbam'")
        .forEach((command, suggestion) ->
            assertThat(shell.runCommand(command).getOnlyErrorLine())
                .endsWith("did you mean " + suggestion + "?"));
  }

  @Test
  void printsVersionAndHelpTopics() {
    assertThat(shell.runCommand("--version").assertSuccess().stdout())
        .matches("LotusPick \\d+\\.\\d+\\.\\d+\\S*\n");
    assertThat(shell.runCommand("help train").assertSuccess().stdout())
        .contains("Usage: train", "train.ema-decay");
    assertThat(shell.runCommand("help sink page").assertSuccess().stdout())
        .contains("sinks.page.port");
  }

  @Test
  void preservesShellArguments() {
    for (String argument :
        List.of(
            "scale=n",
            "007",
            "1.50",
            "neck.levels=[P2,P3]",
            "attention.at=backbone.*.down",
            "a=[[1, 2], [3]]",
            "a={use: b}")) {
      assertThat(shell.runCommand("parts " + argument).getOnlyErrorLine())
          .contains("'" + argument + "'");
    }
    assertThat(shell.runCommand("each [n] { parts scale=$it }").getOnlyErrorLine())
        .contains("'scale=n'");
  }

  @Test
  void preservesCommandLineArguments() {
    String argument = "007 a=[P2,P3] $HOME (lb); '莲蓬' \"\\ *";
    assertThat(
            Product.ROBOT
                .withEnvironmentVariable("LC_ALL", "C")
                .run("parts", argument)
                .getOnlyErrorLine())
        .contains(argument);
  }

  @Test
  void stopsScriptAtFirstErrorAndReportsLineNumber(@TempDir Path directory) throws IOException {
    Files.writeString(
        directory.resolve("my run.gosh"),
        "\uFEFF# notes\r\necho $1; echo two\r\neach [a] {\r\n echo $it\r\n}\r\nprats\r\necho never\r\n");
    CommandResult result = Product.ROBOT.withWorkingDirectory(directory).run("my run.gosh", "one");
    assertThat(result.getOnlyErrorLine()).startsWith("my run.gosh:6: unknown command");
    assertThat(result.stdout()).startsWith("one\ntwo\na\n").doesNotContain("never");
  }

  @Test
  void runsFromPathWithSpecialCharactersAndReportsCorruptPlugin(@TempDir Path directory)
      throws Exception {
    Path installDirectory = directory.resolve("池 100% a+b");
    assertThat(
            new ProcessBuilder(
                    "cp", "-r", Product.ROBOT.home().toString(), installDirectory.toString())
                .start()
                .waitFor())
        .isZero();
    Files.writeString(installDirectory.resolve("plugins/broken.jar"), "no zip");
    CommandResult doctorResult =
        new Product(installDirectory, directory, Map.of()).run("doctor", "--json");
    assertThat(doctorResult.json().get("home").asString()).isEqualTo(installDirectory.toString());
    assertThat(doctorResult.json().get("problems"))
        .singleElement()
        .asString()
        .contains("broken.jar");
  }
}
