package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.model.ModelFile;
import tools.jackson.databind.JsonNode;

/// Plug-ins are generated with `new`, built with Maven and hot-swapped into a running job.
class PluginsIT {
  @TempDir static Path directory;

  @Test
  void passesContractTestsOfAllInstalledParts() {
    JsonNode results = Product.RESEARCH.run("check", "--json").json();

    assertThat(results).hasSizeGreaterThan(50).allMatch(result -> result.get("passed").asBoolean());
  }

  @Test
  void installsSwapsUpdatesAndRemovesPartsDuringTraining() throws Exception {
    Path pluginDirectory = Files.createDirectory(directory.resolve("plugins"));
    Path datasetDirectory = SyntheticData.writeDataset(directory.resolve("dataset"), 8);
    Path runDirectory = directory.resolve("run");
    Map<String, String> overridesByRole = new LinkedHashMap<>();
    overridesByRole.put("attention", "attention=my-attention");
    overridesByRole.put("head", "head=my-head");
    overridesByRole.put("box-loss", "loss.box=my-box-loss");
    overridesByRole.put("augmentation", "augment.my-augmentation.chance=0.5");

    try (Shell shell =
        Product.RESEARCH
            .withEnvironmentVariable("LOTUS_PLUGINS", pluginDirectory.toString())
            .withEnvironmentVariable("LOTUS_THREADS", "1")
            .shell()) {
      for (String role : overridesByRole.keySet()) {
        shell
            .runCommand("new %s my-%s --out %s", role, role, directory.resolve(role))
            .assertSuccess();
      }
      Files.writeString(
          directory.resolve("pom.xml"),
          overridesByRole.keySet().stream()
              .map(role -> "<module>" + role + "</module>")
              .collect(
                  Collectors.joining(
                      "",
                      "<project><modelVersion>4.0.0</modelVersion><groupId>plugin</groupId><artifactId>all</artifactId><version>1</version><packaging>pom</packaging><modules>",
                      "</modules></project>")));
      shell
          .runCommand(
              "train yolov5n --set scale=[0.125,0.33] --set optimizer=sgd --set train.validate-every=1000 --size 64 --batch 2 --epochs 100000 --data %s --out %s --background",
              datasetDirectory, runDirectory)
          .assertSuccess();

      runMaven("-DskipTests");
      waitUntil(
          shell,
          () ->
              overridesByRole.keySet().stream()
                  .allMatch(
                      role -> shell.runCommand("parts %s", role).stdout().contains("my-" + role)));
      for (String override : overridesByRole.values()) {
        JsonNode swapResult = shell.runCommand("swap 1 %s --json", override).json();
        assertThat(swapResult.get("fresh").toString())
            .doesNotContain("stem")
            .matches(
                override.matches("(attention|head)=.*") ? ".*(my-attention|centres).*" : "\\[]");
      }
      assertThat(shell.runCommand("swap 1 attention=absent").getOnlyErrorLine())
          .contains("no attention named 'absent'");

      replaceInSource("attention", "x.meanOverPixels()", "x.maxOverPixels()");
      replaceInSource("head", "atMost(6)", "atMost(5)");
      replaceInSource("box-loss", "withDefault(2.0)", "withDefault(3.0)");
      replaceInSource("augmentation", "~rgb[i]", "(rgb[i] / 2)");
      overridesByRole
          .keySet()
          .forEach(role -> replaceInSource(role, "summary = \"", "summary = \"Edited. "));
      runMaven("-DskipTests");
      waitUntil(shell, () -> shell.runCommand("parts").stdout().split("Edited", -1).length == 5);
      assertThat(shell.runCommand("swap 1 attention=my-attention").getOnlyErrorLine())
          .contains("would also change box-loss my-box-loss");
      assertThat(
              shell
                  .runCommand(
                      "swap 1 attention=my-attention head=my-head loss.box=my-box-loss --json")
                  .json()
                  .get("fresh"))
          .isEmpty();

      Files.delete(pluginDirectory.resolve("my-augmentation.jar"));
      waitUntil(shell, () -> getFirstJob(shell).get("state").asString().equals("waiting"));
      shell
          .runCommand(
              "swap 1 augment.my-augmentation=null train.epochs=%s",
              getFirstJob(shell).get("epoch").asInt() + 12)
          .assertSuccess();
      for (String role : List.of("attention", "head", "box-loss")) {
        Files.delete(pluginDirectory.resolve("my-" + role + ".jar"));
      }
      waitUntil(shell, () -> !shell.runCommand("parts").stdout().contains("my-"));
      assertThat(shell.runCommand("stop 1 --json").json().get("state").asString())
          .isIn("stopped", "finished");
      shell.runCommand("train --resume %s --background", runDirectory).assertSuccess();
      assertThat(shell.runCommand("jobs --wait --json").json().get(1).get("state").asString())
          .isEqualTo("finished");
      assertThat(runDirectory.resolve("report.html")).content().contains("augment.my-augmentation");
      assertThat(runDirectory.resolve("charts/loss-box.svg")).content().contains("swap");

      String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
      String pid = String.valueOf(shell.getProcess().getHandle().pid());
      waitUntil(
          shell,
          () ->
              !runProcess(jcmd, pid, "GC.run").isEmpty()
                  && !runProcess(jcmd, pid, "VM.class_hierarchy").contains("plugin.My"));
      assertThat(runProcess(jcmd, pid, "VM.class_hierarchy")).contains("CspDarknet");
    }

    assertThat(ModelFile.readModel(runDirectory.resolve("best.lotus")).weights())
        .containsKeys("head.centres.weight", "backbone.p2.down.my-attention.gate.weight");
    JsonNode prediction =
        Product.ROBOT
            .run(
                "predict",
                datasetDirectory.resolve("images/0.png"),
                "--model",
                runDirectory.resolve("best.lotus"),
                "--confidence",
                0.0001,
                "--json")
            .json();
    assertThat(prediction.get("instances")).isNotEmpty();
  }

  @Test
  void reportsInvalidJarsWithoutAffectingOtherBundles() throws IOException {
    Path pluginDirectory = Files.createDirectory(directory.resolve("broken"));
    try (Shell shell =
        Product.RESEARCH
            .withEnvironmentVariable("LOTUS_PLUGINS", pluginDirectory.toString())
            .shell()) {
      Files.writeString(pluginDirectory.resolve("partial download.jar"), "PK");
      String manifest =
          "Manifest-Version: 1.0\nBundle-ManifestVersion: 2\nBundle-SymbolicName: unresolved\nImport-Package: org.absent\n";
      new java.util.jar.JarOutputStream(
              Files.newOutputStream(pluginDirectory.resolve("unresolved bundle.jar")),
              new java.util.jar.Manifest(
                  new ByteArrayInputStream(manifest.getBytes(StandardCharsets.UTF_8))))
          .close();

      waitUntil(shell, () -> shell.runCommand("doctor").stdout().contains("org.absent"));

      assertThat(shell.runCommand("doctor --json").json().get("problems"))
          .hasSize(2)
          .anyMatch(problem -> problem.toString().matches(".*partial download.jar.*corrupt.*"));
      assertThat(shell.runCommand("describe lpss-yolov5").exitCode()).isZero();
    }
  }

  @Test
  void runsContractTestInGeneratedProjectBuild() throws IOException {
    Path projectDirectory = directory.resolve("checked");
    Path pluginDirectory = Files.createDirectory(directory.resolve("installed"));
    Product.RESEARCH
        .withEnvironmentVariable("LOTUS_PLUGINS", pluginDirectory.toString())
        .run("new", "attention", "my-gate", "--out", projectDirectory)
        .assertSuccess();

    assertThat(runProcess("mvn", "-B", "-q", "-f", projectDirectory.toString(), "package"))
        .containsPattern("my-gate +(true|yes)");
    assertThat(pluginDirectory.resolve("my-gate.jar")).exists();
  }

  private static JsonNode getFirstJob(Shell shell) {
    return shell.runCommand("jobs --json").json().get(0);
  }

  private static void waitUntil(Shell shell, BooleanSupplier condition) {
    shell.getProcess().waitUntil(condition);
  }

  private static void replaceInSource(String role, String oldText, String newText) {
    try (Stream<Path> files = Files.list(directory.resolve(role).resolve("src/main/java/plugin"))) {
      Path sourceFile = files.findFirst().orElseThrow();
      assertThat(sourceFile).content().contains(oldText);
      Files.writeString(sourceFile, Files.readString(sourceFile).replace(oldText, newText));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void runMaven(String flag) {
    runProcess("mvn", "-B", "-q", "-f", directory.toString(), flag, "package");
  }

  private static String runProcess(String... arguments) {
    try {
      Process process = new ProcessBuilder(arguments).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
