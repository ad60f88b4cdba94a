package org.lotuspick.evaluation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Dataset;
import org.lotuspick.evaluation.EvaluationMetrics.AggregateMetrics;
import org.lotuspick.formats.internal.yolo.YoloFormat;
import org.lotuspick.testkit.TestDataPaths;

/// The expected values are from pycocotools on the same files, with the size bins as area ranges.
class CocoReferenceTest {
  private static EvaluationMetrics evaluateResults(String datasetName) {
    Dataset dataset =
        new YoloFormat().read(TestDataPaths.resolveSharedData(datasetName), Progress.SILENT);
    Path resultsFile =
        TestDataPaths.resolveSharedData("reference/" + datasetName + "-results.json");
    return new Evaluator(dataset.classes(), dataset.validation(), null)
        .evaluateResults(resultsFile, dataset.ids());
  }

  /// Returns mAP50 and mAP, overall and then for each size bin.
  private static double[] collectMapValues(AggregateMetrics metrics) {
    return DoubleStream.concat(
            DoubleStream.of(metrics.map50(), metrics.map()),
            metrics.scales().values().stream()
                .flatMapToDouble(sizeBin -> DoubleStream.of(sizeBin.map50(), sizeBin.map())))
        .toArray();
  }

  @Test
  void matchesPycocotoolsOnCoco128Boxes() {
    EvaluationMetrics metrics = evaluateResults("coco128");
    assertThat(metrics.box().map50()).isCloseTo(0.5228680, within(1e-6));
    assertThat(metrics.box().map()).isCloseTo(0.3395129, within(1e-6));
    assertThat(metrics.box().classes()).hasSize(73);
    assertThat(metrics.mask()).isNull();
  }

  @Test
  void matchesPycocotoolsOnStrawberryBoxesAndMasks() {
    EvaluationMetrics metrics = evaluateResults("strawberry");
    assertThat(collectMapValues(metrics.box()))
        .containsExactly(
            new double[] {
              0.6840931, 0.4455896, 0.4356397, 0.1898167, 0.7845684, 0.6034740, 1, 0.9113311
            },
            within(1e-6));
    assertThat(collectMapValues(metrics.mask()))
        .containsExactly(
            new double[] {0.5547099, 0.3496023, 0.5317566, 0.3175297, 1, 0.9548515}, within(1e-6));
    assertThat(metrics.mask().classes().get("stem").map50()).isCloseTo(0.2844, within(1e-4));
    assertThat(metrics.pixelIou().get("stem")).isCloseTo(0.3871038, within(1e-6));
    assertThat(metrics.pixelIou().get("strawberry")).isCloseTo(0.8211669, within(1e-6));
  }
}
