package org.lotuspick.formats.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.api.data.DatasetBuilder;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.data.DatasetOutput;
import org.lotuspick.api.data.DatasetWriter;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Label.Kind;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.testkit.TestParts;

/// Writes random datasets in every format and reads them back.
class RoundTripTest {
  private static final List<String> CLASSES = List.of("stalk", "莲蓬 <&\"pod\">", "unused", "no");
  private static final int WIDTH = 211;
  private static final int HEIGHT = 157;

  private final TestParts registry = TestParts.fromClassPath();

  @TempDir Path root;

  /// Two images per split, with the same names in each split and every shape type.
  private Dataset createRandomDataset(long seed) {
    RandomGenerator random = new SplittableRandom(seed);
    Path directory = root.resolve("original-" + seed);
    DatasetBuilder datasetBuilder = new DatasetBuilder(directory);
    CLASSES.forEach(name -> datasetBuilder.classIndex(name, directory));
    for (String split : seed % 2 == 0 ? List.of("all") : List.of("train", "val", "test-a")) {
      for (String name : List.of("a b.JPG", "sub/池.png")) {
        Path image = directory.resolve(split).resolve(name);
        ImageCodec.write(image, Image.filled(WIDTH, HEIGHT, 0));
        List<DatasetBuilder.Entry> entries = new ArrayList<>();
        for (int remainingCount = random.nextInt(40); remainingCount > 0; remainingCount--) {
          Label label =
              createRandomLabel(random).withClass(List.of(0, 1, 3).get(random.nextInt(3)));
          Kind kind = List.of(Kind.values()).get(Math.max(0, random.nextInt(-8, 4)));
          entries.add(
              new DatasetBuilder.Entry(
                  kind == Kind.VOID ? label.as(kind).withClass(Label.NO_CLASS) : label.as(kind),
                  image,
                  0));
        }
        datasetBuilder.add(split, image, WIDTH, HEIGHT, entries);
      }
    }
    return datasetBuilder.build();
  }

  private static Label createRandomLabel(RandomGenerator random) {
    double x = random.nextDouble(WIDTH);
    double y = random.nextDouble(HEIGHT);
    Region firstPolygon = Region.fromPolygon(createStarPolygon(random, x, y, 40));
    Region secondPolygon =
        Region.fromPolygon(createStarPolygon(random, x + random.nextInt(60), y, 30));
    return switch (random.nextInt(6)) {
      case 0 ->
          new Label(
              0, Box.around(x, y, random.nextDouble(0.3, 60), random.nextDouble(0.3, 60)), null);
      case 1 -> Label.of(0, firstPolygon);
      case 2 -> Label.of(0, Region.computeUnion(List.of(firstPolygon, secondPolygon)));
      case 3 ->
          Label.of(
              0,
              Region.fromPolygon(
                  createStarPolygon(random, x, y, 40),
                  List.of(createStarPolygon(random, x, y, 9))));
      case 4 -> Label.of(0, Region.fromPolygon(x, y, x + 2, y, x + 22, y + 50, x + 20, y + 50));
      default -> {
        Mask blob = firstPolygon.clip(new Box(0, 0, WIDTH, HEIGHT)).toMask(WIDTH, HEIGHT);
        yield Label.of(
            0,
            Region.of(
                Mask.fromPredicate(
                    0, 0, WIDTH, HEIGHT, (i, j) -> blob.contains(i, j) && random.nextInt(4) > 0)));
      }
    };
  }

  /// Vertices are either unconstrained or on half pixels, where rasterization is most sensitive.
  private static double[] createStarPolygon(
      RandomGenerator random, double x, double y, double radius) {
    double stepsPerPixel = random.nextBoolean() ? 2 : 1e9;
    double[] xy = new double[2 * random.nextInt(5, 12)];
    for (int i = 0; i < xy.length; i += 2) {
      double vertexRadius = radius * random.nextDouble(0.4, 1);
      xy[i] =
          Math.rint(stepsPerPixel * (x + vertexRadius * Math.cos(2 * Math.PI * i / xy.length)))
              / stepsPerPixel;
      xy[i + 1] =
          Math.rint(stepsPerPixel * (y + vertexRadius * Math.sin(2 * Math.PI * i / xy.length)))
              / stepsPerPixel;
    }
    return xy;
  }

  private DatasetOutput writeDataset(Dataset dataset, String format, String name) {
    DatasetOutput output = DatasetOutput.forCopy(root.resolve(name));
    output.copy(
        dataset,
        registry.withPart(DatasetFormat.class, format, part -> part.writer().orElseThrow()),
        Progress.SILENT);
    return output;
  }

  @ParameterizedTest
  @CsvSource({
    "labelme, OBJECT DIFFICULT CROWD VOID",
    "coco, OBJECT DIFFICULT CROWD",
    "yolo, OBJECT DIFFICULT",
    "voc, OBJECT DIFFICULT"
  })
  void preservesSupportedLabelsInRoundTrip(String format, String supportedKinds) {
    for (int seed = 0; seed < Integer.getInteger("seeds", 4); seed++) {
      Dataset originalDataset = createRandomDataset(seed);
      DatasetOutput output = writeDataset(originalDataset, format, "copy-" + seed);
      assertThat(registry.listNames(DatasetFormat.class))
          .filteredOn(name ->
              registry.withPart(
                  DatasetFormat.class, name, part -> part.recognises(output.folder())))
          .containsExactly(format);
      Dataset reloadedDataset =
          registry.withPart(
              DatasetFormat.class, format, part -> part.read(output.folder(), Progress.SILENT));
      assertThat(reloadedDataset.problems()).allMatch(issue -> issue.kind().startsWith("repeated"));
      assertThat(reloadedDataset.classes()).isEqualTo(CLASSES);
      assertThat(reloadedDataset.splits().keySet()).isEqualTo(originalDataset.splits().keySet());
      int droppedCount = 0;
      for (var split : originalDataset.splits().entrySet()) {
        List<Example> reloadedExamples = reloadedDataset.splits().get(split.getKey());
        assertThat(reloadedExamples).hasSameSizeAs(split.getValue());
        for (int i = 0; i < reloadedExamples.size(); i++) {
          List<Label> originalLabels = split.getValue().get(i).marks();
          List<Label> expectedLabels =
              originalLabels.stream()
                  .filter(label -> supportedKinds.contains(label.kind().name()))
                  .toList();
          droppedCount += originalLabels.size() - expectedLabels.size();
          assertThat(reloadedExamples.get(i).marks()).hasSameSizeAs(expectedLabels);
          for (int j = 0; j < expectedLabels.size(); j++) {
            assertEquivalentLabel(
                expectedLabels.get(j),
                reloadedExamples.get(i).marks().get(j),
                format,
                "seed %d, label %d".formatted(seed, j));
          }
        }
      }
      assertThat(
              output.losses().entrySet().stream()
                  .filter(loss -> loss.getKey().endsWith("skipped"))
                  .mapToInt(Map.Entry::getValue)
                  .sum())
          .isEqualTo(droppedCount);
    }
  }

  private static void assertEquivalentLabel(
      Label expected, Label actual, String format, String description) {
    assertThat(actual.classIndex()).as(description).isEqualTo(expected.classIndex());
    assertThat(actual.kind())
        .as(description)
        .isEqualTo(format.equals("yolo") ? Kind.OBJECT : expected.kind());
    assertThat(toCoordinates(actual.box()))
        .as(description)
        .containsExactly(toCoordinates(expected.box()), within(0.5));
    if (expected.region() == null || format.equals("voc")) {
      assertThat(actual.region()).as(description).isNull();
    } else {
      Mask expectedMask = expected.region().toMask(WIDTH, HEIGHT);
      Mask actualMask = actual.region().toMask(WIDTH, HEIGHT);
      assertThat(expectedMask.equals(actualMask) ? 1 : expectedMask.computeIou(actualMask))
          .as(description)
          .isGreaterThanOrEqualTo(0.99);
    }
  }

  private static double[] toCoordinates(Box box) {
    return new double[] {box.x1(), box.y1(), box.x2(), box.y2()};
  }

  /// Runs where `LOTUS_PYTHON` names a Python that has pycocotools.
  @Test
  void matchesPycocotoolsAreas() throws IOException, InterruptedException {
    String pythonExecutable = System.getenv("LOTUS_PYTHON");
    assumeTrue(pythonExecutable != null, "skipped: LOTUS_PYTHON is not set");
    List<String> command =
        new ArrayList<>(List.of(pythonExecutable, "src/test/python/coco_areas.py"));
    for (int seed = 0; seed < 40; seed += 2) {
      command.add(
          writeDataset(createRandomDataset(seed), "coco", "copy-" + seed).folder()
              + "/_annotations.coco.json");
    }
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    List<String> areaLines = process.inputReader().lines().toList();
    assertThat(process.waitFor()).isZero();
    assertThat(areaLines).hasSizeGreaterThan(400).allMatch(line -> line.matches("(\\d+) \\1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"labelme", "coco", "yolo", "voc"})
  void doesNotOverwriteExistingFiles(String format) throws IOException {
    Path directory = writeDataset(createRandomDataset(0), format, "copy").folder();
    Map<Path, String> expectedContents = readFileContents(directory);
    Dataset modifiedDataset =
        registry
            .withPart(DatasetFormat.class, format, part -> part.read(directory, Progress.SILENT))
            .mapPhotos(example -> example.withMarks(List.of()));
    DatasetOutput secondOutput = DatasetOutput.forCorrection(directory);
    registry
        .withPart(DatasetFormat.class, format, DatasetFormat::writer)
        .orElseThrow()
        .write(modifiedDataset, secondOutput);
    assertThat(secondOutput.kept()).isNotEmpty();
    assertThat(readFileContents(directory)).isEqualTo(expectedContents);
    assertThatThrownBy(() -> DatasetOutput.forCopy(directory)).hasMessageContaining("not empty");
  }

  private static Map<Path, String> readFileContents(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(Files::isRegularFile)
          .collect(
              Collectors.toMap(
                  file -> file, file -> HexFormat.of().formatHex(DatasetOutput.read(file))));
    }
  }

  @Test
  void usesExistingClassIdsForNewYoloLabels() throws IOException {
    DatasetFixture fixture =
        new DatasetFixture(root, registry.withPart(DatasetFormat.class, "yolo", part -> part));
    fixture.writeFile("data.yaml", "names: [pod, stalk]");
    Example example =
        new Example(
            fixture.writeImage("train/images/a.jpg"),
            100,
            50,
            List.of(new Label(0, new Box(0, 0, 50, 50), null)));
    SequencedMap<String, List<Example>> splits =
        new LinkedHashMap<>(Map.of("all", List.of(example)));
    DatasetWriter writer = fixture.format().writer().orElseThrow();
    DatasetOutput output = DatasetOutput.forCorrection(root.resolve("train/images"));
    assertThatThrownBy(
            () -> writer.write(new Dataset(root, List.of("leaf"), splits, List.of()), output))
        .hasMessageContaining("has no class 'leaf'");
    writer.write(new Dataset(root, List.of("Stalk", "pod"), splits, List.of()), output);
    assertThat(root.resolve("train/labels/a.txt")).hasContent("1 0.25 0.5 0.5 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"labelme", "coco", "yolo", "voc"})
  void keepsLabelAlignedInExifRotatedImage(String format) {
    Path image =
        new DatasetFixture(root, registry.withPart(DatasetFormat.class, format, part -> part))
            .writeRotatedImage("a.jpg", 6);
    DatasetBuilder datasetBuilder = new DatasetBuilder(root);
    Label label =
        new Label(
            datasetBuilder.classIndex("pod", image), DatasetFixture.findWhiteBounds(image), null);
    datasetBuilder.add("all", image, 50, 100, List.of(new DatasetBuilder.Entry(label, image, 0)));
    Path outputDirectory = writeDataset(datasetBuilder.build(), format, "copy").folder();
    Example reloadedExample =
        registry
            .withPart(
                DatasetFormat.class, format, part -> part.read(outputDirectory, Progress.SILENT))
            .training()
            .getFirst();
    assertThat(toCoordinates(reloadedExample.labels().getFirst().box()))
        .containsExactly(
            toCoordinates(DatasetFixture.findWhiteBounds(reloadedExample.image())), within(1e-3));
  }
}
