package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.network.Attention;
import org.lotuspick.api.network.Block;
import org.lotuspick.api.network.Neck;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.testkit.TestParts;

/// A shape error names the plug-in, the layer and the source line.
class ShapeErrorTest {
  private final TestParts registry = TestParts.fromClassPath();
  private int expectedLineNumber;

  /// Returns `x`, and expects the error on the caller's line.
  private Tensor markLine(Tensor x) {
    expectedLineNumber = new Throwable().getStackTrace()[1].getLineNumber();
    return x;
  }

  private void assertShapeError(String setting, String expectedPart, String expectedLayer) {
    Recipe recipe =
        ModelFixtures.RECIPE_LOADER
            .loadRecipe("yolov5n")
            .withSettings(ModelFixtures.TINY_MODEL_OVERRIDES)
            .withSettings(List.of("attention.at=backbone.p4.down", setting));
    assertThatThrownBy(
            () -> new DefaultModelBuilder(registry).buildNetwork(recipe, List.of("pod"), List.of()))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(expectedPart)
        .hasMessageContaining("%s (ShapeErrorTest.java:%d)", expectedLayer, expectedLineNumber);
  }

  @Test
  void locatesChannelMismatchInAttention() {
    registry.addPart(
        Attention.class, "wrong", (x, scope, _) -> markLine(x).times(scope.conv("conv", x, 7)));
    assertShapeError("attention.use=wrong", "attention 'wrong'", "at backbone.p4.down.wrong");
  }

  @Test
  void locatesSpatialMismatchInAttention() {
    registry.addPart(Attention.class, "wrong", (x, _, _) -> markLine(x).times(x.maxPool(3, 2)));
    assertShapeError("attention.use=wrong", "attention 'wrong'", "at backbone.p4.down.wrong");
  }

  @Test
  void locatesAttentionWhoseOutputFailsInLaterLayer() {
    registry.addPart(Attention.class, "wrong", (x, _, _) -> markLine(x).upsample(3));
    assertShapeError("attention.use=wrong", "attention 'wrong'", "at backbone.p4.down.wrong");
  }

  @Test
  void locatesChannelMismatchInBlock() {
    registry.addPart(
        Block.class, "wrong", (x, scope, _) -> markLine(x).plus(scope.conv("conv", x, 7)));
    assertShapeError("backbone.stage=wrong", "block 'wrong'", "at backbone.p2.stage");
  }

  @Test
  void locatesBlockWhoseOutputFailsInLaterLayer() {
    registry.addPart(Block.class, "wrong", (x, _, _) -> markLine(x).maxPool(3, 2));
    assertShapeError("backbone.last-stage=wrong", "block 'wrong'", "at backbone.p5.stage");
  }

  /// The loss is traced last, so every shipped layer of the recipe passes the diagnostic trace.
  @Test
  void attributesLossErrorToNoValidLayer() {
    registry.addPart(
        BoxLoss.class,
        "wrong",
        (_, _, _) -> {
          throw new IllegalArgumentException("cause");
        });
    for (String recipeName : List.of("lotus-seg", "lpss-yolov5")) {
      Recipe recipe =
          ModelFixtures.RECIPE_LOADER
              .loadRecipe(recipeName)
              .withSettings(ModelFixtures.TINY_MODEL_OVERRIDES)
              .withSettings(List.of("loss.box=wrong"));
      assertThatThrownBy(() ->
              new DefaultModelBuilder(registry).buildNetwork(recipe, List.of("pod"), List.of()))
          .as(recipeName)
          .hasMessageStartingWith("box-loss 'wrong' cannot be built (ShapeErrorTest.java:");
    }
  }

  @Test
  void namesLatestLayerOfNeck() {
    registry.addPart(
        Neck.class,
        "wrong",
        (levels, _, _, scope, _) -> {
          Tensor x = levels.getLast().features();
          var _ = markLine(x).plus(scope.conv("lateral", x, 7));
          return levels;
        });
    assertShapeError("neck=wrong", "neck 'wrong'", "at or after neck.lateral");
  }
}
