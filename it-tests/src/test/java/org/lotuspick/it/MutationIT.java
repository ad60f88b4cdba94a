package org.lotuspick.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.testkit.TestDataPaths;

/// Fuzzes input files in a container with a small heap. Each must be read or rejected cleanly.
final class MutationIT {
  /// Mutations per file; `-Dlotus.mutations=40` increases it.
  private static final int MUTATION_COUNT = Integer.getInteger("lotus.mutations", 12);

  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Pattern NUMBER_PATTERN = Pattern.compile("\\d+(\\.\\d+)?");
  private static final List<String> EXTREME_VALUES =
      List.of("0", "-1", "2147483647", "99999", "1e38", "9".repeat(400), "null", "[".repeat(5000));

  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void createInputsAndOpenShell() throws IOException {
    DirectoryTrees.copyRecursively(
        DirectoryTrees.STORED_FILES_DIRECTORY.resolve("2"), directory.resolve("in"));
    DirectoryTrees.copyRecursively(
        DirectoryTrees.STORED_FILES_DIRECTORY.resolve("foreign"), directory.resolve("foreign"));
    shell =
        Product.RESEARCH
            .withWorkingDirectory(directory)
            .withEnvironmentVariable("LOTUS_JAVA_OPTIONS", "-Xmx384m")
            .shell();
    for (String format : List.of("labelme", "coco", "voc")) {
      shell.runCommand("convert in/rgbd --to %s --out %s", format, format).assertSuccess();
    }
    shell
        .runCommand("predict in/rgbd/images --model in/model.lotus --out annotated")
        .assertSuccess();
  }

  @AfterAll
  static void closeShell() {
    shell.close();
  }

  @ParameterizedTest
  @CsvSource({
    "in/model.lotus, .lotus, predict in/rgbd/images --model in/model.lotus",
    "foreign/weights.pt, .pt, describe foreign/weights.pt",
    "yolov5n.pt, .pt, describe yolov5n.pt",
    "foreign/recording.bag, .bag, predict foreign/recording.bag --model in/model.lotus",
    "in/rgbd/labels, .txt, eval in/model.lotus --data in/rgbd",
    "labelme, .json, eval in/model.lotus --data labelme",
    "coco, .json, eval in/model.lotus --data coco",
    "voc, .xml, eval in/model.lotus --data voc",
    "in/rgbd/images, .png, predict in/rgbd/images --model in/model.lotus",
    "annotated, .jpg, predict annotated --model in/model.lotus",
    "in/rgbd/depth, .png, pick in/rgbd --from-labels",
    "in/rgbd/camera.json, .json, pick in/rgbd --from-labels",
  })
  void readsOrRejectsCorruptFile(String inputPath, String suffix, String command)
      throws IOException {
    if (!Files.exists(directory.resolve(inputPath))) {
      Files.copy(
          TestDataPaths.resolveSharedData("reference/" + inputPath), directory.resolve(inputPath));
    }
    Path file =
        DirectoryTrees.listRecursively(directory.resolve(inputPath)).stream()
            .filter(path -> path.toString().endsWith(suffix))
            .findFirst()
            .orElseThrow();
    byte[] originalBytes = Files.readAllBytes(file);
    List<Path> initialFiles = DirectoryTrees.listRecursively(directory);
    List<String> failures = new ArrayList<>();
    CommandResult baselineResult = shell.runCommand(command);
    int rejectionCount = 0;
    for (int seed = 0; seed < MUTATION_COUNT; seed++) {
      RandomGenerator random = new SplittableRandom(seed);
      Files.write(file, originalBytes);
      boolean mutatesZipEntry = suffix.matches(".lotus|.pt") && seed % 4 != 0;
      Files.write(
          file,
          mutatesZipEntry ? mutateZipEntry(file, random) : mutateBytes(originalBytes, random));
      long startNanos = System.nanoTime();
      CommandResult result = shell.runCommand(command);
      assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
          .as("seed %s", seed)
          .isLessThan(TIMEOUT);
      // The PyTorch fixture is not a YOLOv5 model, so even intact it is parsed and then rejected.
      rejectionCount +=
          result.exitCode() == 2 && !result.stderr().equals(baselineResult.stderr()) ? 1 : 0;
      if (result.exitCode() == 1 || result.stderr().matches("(?s).*(out of memory|\tat ).*")) {
        failures.add("seed %s: %.300s".formatted(seed, result.stderr()));
      }
    }
    Files.write(file, originalBytes);

    assertThat(failures).isEmpty();
    assertThat(rejectionCount).isPositive();
    assertThat(DirectoryTrees.listRecursively(directory)).isEqualTo(initialFiles);
  }

  /// Corrupts one zip entry and recomputes the checksums, so that the entry is parsed.
  private static byte[] mutateZipEntry(Path file, RandomGenerator random) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipFile zip = new ZipFile(file.toFile());
        ZipOutputStream zipOutput = new ZipOutputStream(bytes)) {
      List<? extends ZipEntry> entries = zip.stream().toList();
      ZipEntry mutatedEntry = entries.get(random.nextInt(Math.min(4, entries.size())));
      for (ZipEntry entry : entries) {
        byte[] content = zip.getInputStream(entry).readAllBytes();
        zipOutput.putNextEntry(new ZipEntry(entry.getName()));
        zipOutput.write(entry.equals(mutatedEntry) ? mutateBytes(content, random) : content);
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] mutateBytes(byte[] originalBytes, RandomGenerator random) {
    byte[] bytes = originalBytes.clone();
    // Biased toward the first 256 bytes, since the header controls parsing.
    int offset = random.nextInt(random.nextBoolean() ? Math.min(256, bytes.length) : bytes.length);
    switch (random.nextInt(4)) {
      case 0 -> bytes = Arrays.copyOf(bytes, offset);
      case 1 -> bytes[offset] = (byte) (bytes[offset] ^ (1 << random.nextInt(8)));
      case 2 -> Arrays.fill(bytes, offset, Math.min(offset + 4, bytes.length), (byte) 0x7f);
      default -> {
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        List<MatchResult> numbers = NUMBER_PATTERN.matcher(text).results().toList();
        if (!numbers.isEmpty()) {
          MatchResult number = numbers.get(random.nextInt(numbers.size()));
          text =
              text.substring(0, number.start())
                  + EXTREME_VALUES.get(random.nextInt(EXTREME_VALUES.size()))
                  + text.substring(number.end());
        }
        bytes = text.getBytes(StandardCharsets.ISO_8859_1);
      }
    }
    return bytes;
  }
}
