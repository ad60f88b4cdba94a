package org.lotuspick.recipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.recipe.internal.DefaultRecipeLoader;

class RecipeLoaderTest {
  @TempDir Path directory;

  private Recipe loadRecipe(String yaml) throws IOException {
    Files.writeString(
        directory.resolve("root.yaml"),
        "size: 640\nneck: {use: pan, levels: [P3], reduce: false}\nloss: {box: ciou}\n");
    Files.writeString(directory.resolve("small.yaml"), "base: root\nsize: 320\n");
    Files.writeString(directory.resolve("fine.yaml"), "base: root\nneck: {levels: [P2]}\n");
    Files.writeString(directory.resolve("mine.yaml"), yaml);
    return new DefaultRecipeLoader(directory).loadRecipe("mine");
  }

  @Test
  void mergesMultipleBases() throws IOException {
    assertThat(loadRecipe("base: [small, fine]").values())
        .containsEntry("size", 320)
        .containsEntry("neck", Map.of("use", "pan", "levels", List.of("P2"), "reduce", false));
  }

  @Test
  void retainsRoleKeysAndDropsPartOptionsWhenPartChanges() throws IOException {
    assertThat(loadRecipe("base: root").withSettings(List.of("neck=fpn")).values())
        .containsEntry("neck", Map.of("use", "fpn", "levels", List.of("P3")));
    assertThat(
            loadRecipe("head: {use: a, anchors: coco, least-side: 16, expected-iou: true}")
                .withSettings(List.of("head=b"))
                .values())
        .containsEntry("head", Map.of("use", "b", "least-side", 16, "expected-iou", true));
  }

  @Test
  void resetsLearningRateAndWeightDecayWhenOptimizerChanges() throws IOException {
    Recipe sgdRecipe =
        loadRecipe("optimizer: {use: sgd, rate: 0.01, momentum: 0.937, decay: 5e-4}");
    assertThat(sgdRecipe.withSettings(List.of("optimizer=adamw")).values())
        .containsEntry("optimizer", Map.of("use", "adamw", "momentum", 0.937));
  }

  @Test
  void parsesSettingValuesAsYaml() throws IOException {
    Recipe recipe =
        loadRecipe("base: root")
            .withSettings(List.of("loss.box.theta=5e-4", "size=null", "attention.at=*.down"));

    assertThat(recipe.values())
        .doesNotContainKey("size")
        .containsEntry("loss", Map.of("box", Map.of("use", "ciou", "theta", 5e-4)))
        .containsEntry("attention", Map.of("at", "*.down"));
  }

  @Test
  void acceptsByteOrderMarkAndCrlf() throws IOException {
    assertThat(loadRecipe("\uFEFFbase: root\r\nsize: 96\r\n"))
        .isEqualTo(loadRecipe("base: root\nsize: 96\n"));
  }

  @Test
  void acceptsUtf16AndNonBreakingSpaces() throws IOException {
    Recipe expectedRecipe = loadRecipe("base: root\nsize: 96\n");
    Files.writeString(
        directory.resolve("mine.yaml"),
        "\uFEFFbase: root\r\nsize:\u00A096",
        StandardCharsets.UTF_16LE);
    assertThat(new DefaultRecipeLoader(directory).loadRecipe("mine")).isEqualTo(expectedRecipe);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "base: mine | cycle",
        "version: 2 | recipe format 2 needs a newer LotusPick",
        "base: rooot | unknown recipe or file 'rooot'; choose from fine",
        "size: [1 | mine.yaml:1",
        "optimizer: {rate: 0,002} | mine.yaml: rate is written with a decimal comma",
        "{size: 1, size: 2} | duplicate key",
        "size: !!java.io.File x | mine.yaml",
        "just words | a recipe is a YAML map",
      })
  void rejectsInvalidRecipe(String yaml, String expectedMessage) {
    assertThatThrownBy(() -> loadRecipe(yaml))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void mergesSharedBaseOnceRegardlessOfPath() throws IOException {
    Path subdirectory = Files.createDirectory(directory.resolve("other"));
    Files.writeString(subdirectory.resolve("common.yaml"), "size: 640\n");
    Files.writeString(subdirectory.resolve("first.yaml"), "base: common\nsize: 320\n");
    Files.writeString(subdirectory.resolve("second.yaml"), "base: ../other/common\n");

    assertThat(loadRecipe("base: [other/first, other/second]").values()).containsEntry("size", 320);
  }
}
