package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.model.ModelComplexity;
import org.lotuspick.recipe.WeightTransfer;

class RecipeModelsTest {
  @ParameterizedTest
  @CsvSource({
    "yolov5s, 1, 7012822, 15.8",
    "yolov5n-seg, 2, 1881103, 6.7",
    "yolov5s-seg, 2, 7401119, 25.7",
    "yolov5s-seg-cbam, 2, 7465903,",
    "yolov5s-seg-afl, 2, 5645727,",
    "lpss-yolov5, 2, 5703441, 52.5",
    "mlp-yolov5, 1, 4941310, 15.0",
    "mlp-yolov5-se, 1, 4944286,",
    "mlp-yolov5-cbam, 1, 4944580,",
    "mlp-yolov5-ca, 1, 4947894,",
    "yolov8s, 1, 11125955,",
    // Ultralytics' counts after fusion, less the 16 constant weights of its DFL layer.
    "yolov5mu, 3, 25046937,",
    "yolov8m, 3, 25841481,",
    "yolov8n-seg, 3, 3258633,",
    "yolo11n-seg, 80, 2868648,",
    "yolo11m-seg, 3, 22337609,",
    "yolo26n, 80, 2408932, 5.4",
    "yolo26n-seg, 3, 2689469,",
    "yolo26l, 3, 24748053,",
  })
  void matchesPublishedParameterCountsAndGflops(
      String recipe, int classCount, long expectedParameterCount, Double expectedGflops) {
    ModelComplexity complexity =
        ModelComplexity.of(ModelFixtures.buildModel(recipe, classCount).inferenceGraph(), 640);

    assertThat(complexity.parameterCount()).isEqualTo(expectedParameterCount);
    if (expectedGflops != null) {
      assertThat(complexity.gflops()).isCloseTo(expectedGflops, withinPercentage(2));
    }
  }

  @Test
  void buildsEveryBundledRecipe() {
    assertThat(ModelFixtures.RECIPE_LOADER.listNames())
        .isNotEmpty()
        .allSatisfy(name ->
            assertThat(ModelFixtures.buildTinyModel(name).toModel().weights()).isNotEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "neck.level=P3 | unknown key 'neck.level'; choose from neck.conv",
        "train.epoch=3 | train.epochs",
        "attention=cbamm | no attention named 'cbamm' is installed; choose from",
        "attention.at=[neck.*.dwon] | unknown attention site 'neck.*.dwon'",
        "neck.levels=[P2,P4] | consecutive levels from P2 to P5",
        "size=100 | size must be a multiple of 32",
        "scale=q | n, s, m, l, x",
        "head.anchors=[1,2] | 9 pairs",
      })
  void rejectsInvalidSettingAndListsValidValues(String setting, String expectedMessage) {
    assertThatThrownBy(() -> ModelFixtures.buildTinyModel("lpss-yolov5", setting))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void listsTransferredMissingAndUnusedWeights() {
    WeightTransfer transfer =
        WeightTransfer.of(
            ModelFixtures.buildTinyModel("lpss-yolov5"),
            ModelFixtures.buildTinyModel("yolov5s").values());

    assertThat(transfer.transferredNames())
        .contains("backbone.stem.conv.weight", "neck.p4.fuse.leave.weight");
    assertThat(transfer.toModulePaths(transfer.missingNames()))
        .contains("backbone.p2.down.cbam", "neck.p2", "head.prototypes")
        .doesNotContain("neck.p3.merge");
    assertThat(transfer.toModulePaths(transfer.unusedNames())).contains("neck.p5.fuse", "head.p5");
  }
}
