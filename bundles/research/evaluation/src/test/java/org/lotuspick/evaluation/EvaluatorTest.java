package org.lotuspick.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.imaging.ImageCodec;

class EvaluatorTest {
  private static final List<String> CLASSES = List.of("pod", "stalk");
  private static final Box BOX_A = new Box(0, 0, 10, 10);
  private static final Box BOX_B = new Box(20, 20, 60, 60);
  private static final Box BOX_C = new Box(70, 70, 80, 80);

  @TempDir Path directory;

  private record StubDetector(List<String> classNames, List<Instance> detections)
      implements Detector {
    @Override
    public boolean hasMasks() {
      return true;
    }

    @Override
    public List<Instance> detect(Image image) {
      return detections;
    }

    @Override
    public void close() {}
  }

  private static Label createLabel(int classIndex, Box box) {
    return Label.of(classIndex, Region.of(box));
  }

  private static Instance createDetection(String className, double score, Box box) {
    return new Instance(className, score, box, Region.of(box).toMask(100, 100));
  }

  private List<Example> writeExamples(List<Label> labels) {
    ImageCodec.write(directory.resolve("007.png"), Image.filled(100, 100, 0));
    return List.of(new Example(directory.resolve("007.png"), 100, 100, labels));
  }

  private EvaluationMetrics evaluateDetections(List<Label> labels, Instance... detections) {
    Detector detector = new StubDetector(List.of("leaf", "Stalk", "pod"), List.of(detections));
    return evaluateDetector(detector, CLASSES, writeExamples(labels), Progress.SILENT);
  }

  @Test
  void ignoresDetectionsInSameClassCrowdOrVoidRegion() {
    Instance[] detections = {
      createDetection("pod", 0.9, new Box(20, 20, 30, 30)),
      createDetection("pod", 0.8, new Box(40, 40, 50, 50)),
      createDetection("pod", 0.7, BOX_A)
    };
    for (Label ignoreRegion :
        List.of(
            createLabel(0, BOX_B).as(Label.Kind.CROWD),
            createLabel(Label.NO_CLASS, BOX_B).as(Label.Kind.VOID))) {
      EvaluationMetrics metrics =
          evaluateDetections(List.of(createLabel(0, BOX_A), ignoreRegion), detections);
      assertThat(metrics.box().instances()).isEqualTo(1);
      assertThat(List.of(metrics.box().map(), metrics.mask().map(), metrics.miou()))
          .containsOnly(1.0);
    }
    for (Label nonIgnoringLabel :
        List.of(
            createLabel(1, BOX_B).as(Label.Kind.CROWD),
            createLabel(0, BOX_B).as(Label.Kind.DIFFICULT))) {
      assertThat(
              evaluateDetections(List.of(createLabel(0, BOX_A), nonIgnoringLabel), detections)
                  .box()
                  .map50())
          .isCloseTo(1 / 3.0, within(1e-9));
    }
  }

  @Test
  void ignoresFalseNegativeAndDuplicateDetectionsOfDifficultObject() {
    List<Label> labels =
        List.of(createLabel(0, BOX_A), createLabel(0, BOX_B).as(Label.Kind.DIFFICULT));
    assertThat(evaluateDetections(labels, createDetection("pod", 0.7, BOX_A)).box().map())
        .isEqualTo(1);
    assertThat(
            evaluateDetections(
                    labels,
                    createDetection("pod", 0.9, BOX_B),
                    createDetection("pod", 0.8, BOX_B),
                    createDetection("pod", 0.7, BOX_A))
                .box()
                .map())
        .isEqualTo(1);
  }

  @Test
  void matchesClassesByName() {
    EvaluationMetrics metrics =
        evaluateDetections(
            List.of(createLabel(0, BOX_A), createLabel(1, BOX_B)),
            createDetection("leaf", 1, BOX_A),
            createDetection("Stalk", 0.9, BOX_B),
            createDetection("pod", 0.8, BOX_A));
    assertThat(List.of(metrics.box().map(), metrics.mask().map(), metrics.miou()))
        .containsOnly(1.0);
    assertThatThrownBy(() ->
            evaluateDetector(
                new StubDetector(List.of("cat"), List.of()),
                CLASSES,
                writeExamples(List.of(createLabel(0, BOX_A))),
                Progress.SILENT))
        .hasMessageContaining("none of the dataset's classes");
  }

  @Test
  void reportsPrecisionAndRecallAtMaxF1() {
    // TP, FP, TP, duplicate: the cumulative F1 is 2/3, 1/2, 4/5 and 2/3.
    EvaluationMetrics metrics =
        evaluateDetections(
            List.of(createLabel(0, BOX_A), createLabel(0, BOX_B)),
            createDetection("pod", 0.9, BOX_A),
            createDetection("pod", 0.7, BOX_C),
            createDetection("pod", 0.5, BOX_B),
            createDetection("pod", 0.3, BOX_A));
    EvaluationMetrics.AggregateMetrics boxMetrics = metrics.box();
    assertThat(
            new double[] {
              boxMetrics.precision(), boxMetrics.recall(), boxMetrics.f1(), boxMetrics.map50()
            })
        .containsExactly(new double[] {2 / 3.0, 1, 0.8, (51 + 50 * 2 / 3.0) / 101}, within(1e-9));
    assertThat(boxMetrics.confidence()).isBetween(0.3, 0.5);
    assertThat(boxMetrics.scales()).containsOnlyKeys("medium", "large");
    assertThat(boxMetrics.scales().get("medium").precision()).isEqualTo(0.5);
    assertThat(boxMetrics.scales().get("large").precision()).isEqualTo(1);
    assertThat(metrics.miou()).isEqualTo(1700 / 1800.0);
  }

  @Test
  void returnsZeroMetricsWithoutDetections() {
    EvaluationMetrics metrics = evaluateDetections(List.of(createLabel(0, BOX_A)));
    assertThat(
            List.of(
                metrics.box().map50(),
                metrics.mask().f1(),
                metrics.mask().precision(),
                metrics.miou()))
        .containsOnly(0.0);
  }

  @Test
  void ignoresMaskOnBoxOnlyLabel() {
    EvaluationMetrics metrics =
        evaluateDetections(
            List.of(createLabel(0, BOX_A), new Label(0, BOX_B, null)),
            createDetection("pod", 0.9, new Box(30, 30, 40, 40)),
            createDetection("pod", 0.8, BOX_A));
    assertThat(metrics.mask().instances()).isEqualTo(1);
    assertThat(metrics.mask().map()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{} | a JSON array",
        "[{'image_id': 7, | not valid JSON",
        "[null] | detection 1: image_id must",
        "[{'image_id': 8}] | image_id 8 matches none",
        "[{'image_id': 7, 'category_id': 2}] | category_id 2 is not",
        "[{'image_id': 7, 'category_id': 0, 'score': 0.5, 'bbox': [1]}] | bbox must be",
        "[{'image_id': '007', 'category_id': 0, 'score': 1, 'segmentation': {'size': [5, 5]}}] | [100, 100]"
      })
  void rejectsMalformedResultsFile(String json, String expectedMessage) throws IOException {
    Path file = Files.writeString(directory.resolve("results.json"), json.replace('\'', '"'));
    assertThatThrownBy(() ->
            new Evaluator(CLASSES, writeExamples(List.of(createLabel(0, BOX_A))), null)
                .evaluateResults(file, Map.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("results.json", expectedMessage);
  }

  /// The image has a pod at `BOX_A` and a stalk at `BOX_B`. A null ID omits that detection.
  @ParameterizedTest
  @CsvSource({
    "results.json, false, 0, 1, 1",
    "results.json, false, 1, 2, 1",
    "results.json, false, 1, , 0",
    "results.json, true, 1, , 0.5",
    "predictions.json, false, 1, , 0.5",
    "predictions.json, false, , 1, 0.5",
    "predictions.json, true, 0, , 0.5"
  })
  void detectsOneBasedUltralyticsCategoryIds(
      String fileName,
      boolean hasFileName,
      @Nullable Integer podId,
      @Nullable Integer stalkId,
      double expectedMap)
      throws IOException {
    String entryTemplate =
        "{'image_id': 7, %s'category_id': %%d, 'score': 0.9, 'bbox': %%s}"
            .formatted(hasFileName ? "'file_name': '007.png', " : "");
    List<String> entries = new ArrayList<>();
    if (podId != null) {
      entries.add(entryTemplate.formatted(podId, "[0, 0, 10, 10]"));
    }
    if (stalkId != null) {
      entries.add(entryTemplate.formatted(stalkId, "[20, 20, 40, 40]"));
    }
    Path file =
        Files.writeString(directory.resolve(fileName), entries.toString().replace('\'', '"'));
    Evaluator evaluator =
        new Evaluator(
            CLASSES, writeExamples(List.of(createLabel(0, BOX_A), createLabel(1, BOX_B))), null);
    assertThat(evaluator.evaluateResults(file, Map.of()).box().map50()).isEqualTo(expectedMap);
  }

  private static EvaluationMetrics evaluateDetector(
      Detector detector, List<String> classes, List<Example> examples, Progress progress) {
    return new Evaluator(classes, examples, null)
        .analyzeErrors(detector, i -> ImageCodec.read(examples.get(i).image()), progress)
        .metrics();
  }
}
