package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.WeightTransfer;
import org.lotuspick.testkit.TestDataPaths;

/// The checks of YOLO11 and YOLO26 that need no Python; see also `UltralyticsParityTest`.
class UltralyticsModelsTest {
  private static List<Instance> detectInstances(
      Model model, Image image, DetectorSettings settings) {
    try (Detector detector =
        new DefaultDetectorFactory(ModelFixtures.PARTS).open(model, settings)) {
      return detector.detect(image);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yolo11n-seg", "yolo26n"})
  void detectsLabeledObjectWithImportedCheckpoint(String name) throws IOException {
    Model model =
        ModelFixtures.IMPORTER.convertCheckpoint(
            TestDataPaths.resolveSharedData("reference/" + name + ".pt"));
    Image image =
        ImageCodec.read(TestDataPaths.resolveSharedData("coco128/val/images/000000000285.jpg"));
    double[] label =
        Stream.of(
                Files.readString(
                        TestDataPaths.resolveSharedData("coco128/val/labels/000000000285.txt"))
                    .strip()
                    .split(" "))
            .mapToDouble(Double::parseDouble)
            .toArray();
    Box expectedBox =
        Box.around(
            label[1] * image.width(),
            label[2] * image.height(),
            label[3] * image.width(),
            label[4] * image.height());

    List<Instance> instances = detectInstances(model, image, DetectorSettings.PREDICTION_DEFAULTS);

    assertThat(model.metadata().name()).isEqualTo(name);
    assertThat(instances).extracting(Instance::className).containsExactly("bear");
    assertThat(instances.getFirst().box().iou(expectedBox)).isGreaterThan(0.9);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void skipsNmsOnlyForNmsFreeHead(boolean isNmsFree) {
    Model model = ModelFixtures.buildTinyModel("yolo26n", "head.nms-free=" + isNmsFree).toModel();
    Image image = Image.filled(64, 64, 0);
    DetectorSettings settings = DetectorSettings.PREDICTION_DEFAULTS.withConfidenceThreshold(1e-6);

    int suppressedCount =
        detectInstances(model, image, settings.withIouThreshold(1)).size()
            - detectInstances(model, image, settings.withIouThreshold(0)).size();

    assertThat(suppressedCount == 0).isEqualTo(isNmsFree);
  }

  @Test
  void transfersWeightsToVariantWithAttentionAndP2() {
    TrainableModel variant =
        ModelFixtures.buildTinyModel("yolo26n-seg", "neck.levels=[P2,P3,P4]", "attention=cbam");

    WeightTransfer transfer =
        WeightTransfer.of(variant, ModelFixtures.buildTinyModel("yolo26n-seg").toModel().weights());

    assertThat(variant.inferenceGraph().outputs()).containsKey(InferenceIoNames.RAW_PREFIX + "p2");
    assertThat(transfer.missingNames()).anyMatch(name -> name.startsWith("neck.p3.down.cbam"));
    assertThat(transfer.transferredNames())
        .contains("backbone.p5.context.layer0.qkv.weight", "head.auxiliary.p3.box.first.weight");
  }
}
