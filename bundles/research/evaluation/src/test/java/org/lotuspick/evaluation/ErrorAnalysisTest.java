package org.lotuspick.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.evaluation.ErrorAnalysis.ConfusionMatrixEntry;
import org.lotuspick.imaging.ImageCodec;

class ErrorAnalysisTest {
  private static final List<String> CLASSES = List.of("pod", "stalk");
  private static final int IMAGE_SIZE = 1280;
  private static final Box TRUE_POSITIVE_BOX = new Box(0, 0, 100, 100);
  private static final Box MISCLASSIFIED_BOX = new Box(200, 0, 300, 100);
  private static final Box FALSE_NEGATIVE_BOX = new Box(0, 800, 100, 900);
  private static final Box FALSE_POSITIVE_BOX = new Box(400, 800, 500, 900);
  private static final Box CROWD_BOX = new Box(600, 0, 1000, 400);

  @TempDir Path directory;
  private List<Example> examples;

  private final Detector detector =
      new Detector() {
        @Override
        public List<String> classNames() {
          return List.of("Pod", "stalk");
        }

        @Override
        public boolean hasMasks() {
          return true;
        }

        @Override
        public List<Instance> detect(Image image) {
          return List.of(
              createDetection("Pod", 0.9, TRUE_POSITIVE_BOX),
              createDetection("stalk", 0.8, MISCLASSIFIED_BOX),
              createDetection("Pod", 0.7, FALSE_POSITIVE_BOX),
              createDetection("Pod", 0.6, new Box(700, 100, 750, 150)),
              createDetection("Pod", 0.1, FALSE_NEGATIVE_BOX));
        }

        @Override
        public void close() {}
      };

  private static Instance createDetection(String className, double score, Box box) {
    return new Instance(className, score, box, Region.of(box).toMask(IMAGE_SIZE, IMAGE_SIZE));
  }

  @BeforeEach
  void writeImage() {
    Path file = directory.resolve("images/a.jpg");
    ImageCodec.write(file, Image.filled(IMAGE_SIZE, IMAGE_SIZE, 0));
    List<Label> podLabels =
        Stream.concat(
                Stream.of(TRUE_POSITIVE_BOX, MISCLASSIFIED_BOX, FALSE_NEGATIVE_BOX)
                    .map(box -> Label.of(0, Region.of(box))),
                Stream.of(Label.of(0, Region.of(CROWD_BOX)).as(Label.Kind.CROWD)))
            .toList();
    examples = List.of(new Example(file, IMAGE_SIZE, IMAGE_SIZE, podLabels));
  }

  private ErrorAnalysis analyzeErrors() {
    return new Evaluator(CLASSES, examples, null).analyzeErrors(detector, 640, Progress.SILENT);
  }

  @Test
  void countsEachObjectOnceInConfusionMatrix() {
    assertThat(analyzeErrors().confusionMatrix())
        .containsExactlyInAnyOrder(
            new ConfusionMatrixEntry("pod", "pod", 1),
            new ConfusionMatrixEntry("pod", "stalk", 1),
            new ConfusionMatrixEntry("pod", null, 1),
            new ConfusionMatrixEntry(null, "pod", 1));
  }

  @Test
  void computesAp50AsMeanOfPrecisionCurve() {
    ErrorAnalysis analysis = analyzeErrors();
    List<Double> curve = analysis.curves().get("mask").get("pod");

    assertThat(List.of(curve.get(33), curve.get(34), curve.get(66), curve.get(67)))
        .containsExactly(1.0, 2.0 / 3, 2.0 / 3, 0.0);
    assertThat(curve.stream().mapToDouble(value -> value).average().orElseThrow())
        .isCloseTo(analysis.metrics().mask().map50(), within(1e-12));
  }

  @Test
  void scalesOverlaysWithThumbnail() {
    Thumbnail worstImage = analyzeErrors().worstImages().getFirst();
    Thumbnail.Overlay falseNegative = worstImage.labels().getLast();

    assertThat(worstImage.width()).isEqualTo(640);
    assertThat(worstImage.labels())
        .extracting(Thumbnail.Overlay::truePositive)
        .containsExactly(true, false, false);
    assertThat(falseNegative.box()).isEqualTo(new Box(0, 400, 50, 450));
    assertThat(falseNegative.runs()).hasSize(150).startsWith(400, 0, 50).endsWith(449, 0, 50);
  }
}
