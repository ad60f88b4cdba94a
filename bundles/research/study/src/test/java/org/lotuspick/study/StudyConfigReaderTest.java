package org.lotuspick.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.recipe.internal.DefaultRecipeLoader;
import org.lotuspick.runs.Study;
import org.lotuspick.runs.Study.Variant;
import org.lotuspick.runs.StudyDirectory;
import org.lotuspick.runs.Trial;
import org.lotuspick.testkit.TestDataPaths;

class StudyConfigReaderTest {
  private static final Path MODELS_DIRECTORY =
      TestDataPaths.getCheckoutDirectory().resolve("models");

  @TempDir Path directory;

  private static Study readStudy(
      String nameOrPath, List<String> settings, String weightsSource, List<Integer> seeds) {
    return StudyConfigReader.read(
        nameOrPath,
        MODELS_DIRECTORY.resolve("studies"),
        new DefaultRecipeLoader(MODELS_DIRECTORY),
        new StudyConfigReader.Overrides(
            Path.of("images"),
            recipe -> recipe.withSettings(settings),
            weightsSource,
            seeds,
            List.of(),
            Map.of(),
            Precision.AUTO,
            Device.AUTO));
  }

  private String writeStudyFile(String yaml) {
    AtomicFile.write(directory.resolve("custom.yaml"), yaml);
    return directory.resolve("custom.yaml").toString();
  }

  private Study parseStudy(String yaml) {
    return readStudy(writeStudyFile(yaml), List.of(), null, List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "lpss-yolov5,4,0",
    "lpss-yolov5-rivals,2,2",
    "mlp-yolov5,7,0",
    "mlp-yolov5-attention,4,0",
    "mlp-yolov5-rivals,3,4",
    "distance,2,0"
  })
  void findsBundledStudiesByName(String name, int expectedVariantCount, int expectedBaselineCount) {
    Study study = readStudy(name, List.of(), null, List.of());

    assertThat(study.variants().stream().map(variant -> variant.recipe().values()))
        .hasSize(expectedVariantCount)
        .doesNotHaveDuplicates();
    assertThat(study.externalBaselines()).hasSize(expectedBaselineCount);
  }

  @Test
  void expandsGridForEveryVariant() {
    Study study =
        parseStudy(
            "variants: [yolov5n, yolov5s]\ngrid: {loss: {box: [ciou, siou]}, size: [320]}\nseeds: [4, 7]");

    assertThat(study.variants())
        .extracting(Variant::name)
        .containsExactly(
            "yolov5n, loss.box=ciou, size=320", "yolov5n, loss.box=siou, size=320",
            "yolov5s, loss.box=ciou, size=320", "yolov5s, loss.box=siou, size=320");
    assertThat(study.listTrials()).hasSize(8).extracting(Trial::getId).doesNotHaveDuplicates();
    assertThat(study.listTrials().getLast().createRecipe().values())
        .containsEntry("size", 320)
        .containsEntry("loss", Map.of("box", "siou", "mask", "bce"))
        .containsEntry("train", Map.of("epochs", 200, "batch", 16, "seed", 7));
  }

  @Test
  void appliesCommandLineOverridesLast() {
    String yaml =
        """
        recipe: yolov5s
        weights: start.pt
        set: {size: 320, scale: m, augment.flip: null}
        variants:
          plain:
          own: {set: {size: 480}, weights: none}
        """;
    assertThat(parseStudy(yaml).variants())
        .extracting(Variant::weights)
        .containsExactly(directory.resolve("start.pt").toString(), "none");

    Study study = readStudy(writeStudyFile(yaml), List.of("scale=n"), "/other.pt", List.of(5));

    assertThat(study.seeds()).containsExactly(5);
    assertThat(study.variants()).extracting(Variant::weights).containsExactly("/other.pt", "none");
    assertThat(study.variants())
        .extracting(variant -> variant.recipe().values().get("size"))
        .containsExactly(320, 480);
    assertThat(study.variants())
        .allSatisfy(variant -> {
          assertThat(variant.recipe().values()).containsEntry("scale", "n");
          assertThat(variant.recipe().toOptions().section("augment").keys()).doesNotContain("flip");
        });
  }

  @Test
  void sanitizesVariantNamesInTrialIds() {
    Study study =
        parseStudy(
            "recipe: yolov5n\nvariants: {'../../x': , '+ A': , '- A': , 莲蓬: , 荷叶: , '$(id)': }");

    assertThat(study.listTrials())
        .extracting(Trial::getId)
        .hasSize(6)
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[a-z0-9][a-z0-9-]*/seed-0"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {variants: [yolov5n], seed: [1]}                      | unknown key 'seed'
          {variant: [yolov5n]}                                  | unknown key 'variant'
          {variants: {a: {recipe: yolov5n, sets: {}}}}          | unknown key 'variants.a.sets'
          {variants: [yolov5n], rivals: {a: {result: a.json}}}  | unknown key 'rivals.a.result'
          {variants: {a: {set: {size: 64}}}}                    | variants.a.recipe is missing
          {variants: [yolov5n, yolov5n]}                        | 'yolov5n' is duplicated
          {variants: [yolov5n], rivals: {yolov5n: a.json}}      | 'yolov5n' is duplicated
          {variants: {a: yolov5n, a: yolov5s}}                  | duplicate key a
          {variants: [yolo]}                                    | unknown recipe or file 'yolo'
          {variants: [yolov5n], seeds: 3}                       | seeds must be a list
          {variants: [yolov5n], seeds: [1, 1]}                  | '1' is duplicated in seeds
          {variants: [yolov5n], set: {train.seed: 1}}           | list them under 'seeds'
          {variants: [yolov5n], grid: {size: 320}}              | grid.size must be a list
          {variants: [yolov5n], distances: [2, 1]}              | ascending distances
          {variants: [yolov5n], version: 2}                     | needs a newer LotusPick
          {title: empty}                                        | needs 'variants'
          [yolov5n]                                             | a study is a YAML map
          """)
  void reportsFileAndCauseOfInvalidConfig(String yaml, String expectedMessage) {
    assertThatThrownBy(() -> parseStudy(yaml))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("custom.yaml", expectedMessage);
  }

  @Test
  void rejectsOversizedGridBeforeExpansion() {
    String axes =
        IntStream.range(0, 100)
            .mapToObj(axis -> "k" + axis + ": [1, 2, 3]")
            .collect(Collectors.joining(", "));

    assertThatThrownBy(() -> parseStudy("recipe: yolov5n\ngrid: {" + axes + "}"))
        .hasMessageContaining("at most 1000 runs");
  }

  @Test
  void roundTripsStudyAndRejectsNewerVersion() throws IOException {
    Study study = parseStudy("variants: [yolov5n]\nrivals: {SSD: {results: a.json, fps: 20}}");
    StudyDirectory studyDirectory = new StudyDirectory(directory);
    studyDirectory.writeStudy(study);
    assertThat(studyDirectory.readStudy()).isEqualTo(study);

    Path file = directory.resolve("study.json");
    Files.writeString(file, Files.readString(file).replace("\"version\":1", "\"version\":2"));

    assertThatThrownBy(studyDirectory::readStudy)
        .hasMessageContaining("study format 2 needs a newer LotusPick");
  }
}
