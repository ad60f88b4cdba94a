package org.lotuspick.it.networks;

import java.util.List;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.pytorchimport.PyTorchImporter;
import org.lotuspick.pytorchimport.internal.DefaultPyTorchImporter;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.internal.DefaultModelBuilder;
import org.lotuspick.recipe.internal.DefaultRecipeLoader;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;
import org.lotuspick.torch.internal.TorchEngine;

/// The model-building services on one class path, without an OSGi container.
public final class ModelFixtures {
  public static final Engine ENGINE = new TorchEngine();
  public static final RecipeLoader RECIPE_LOADER =
      new DefaultRecipeLoader(TestDataPaths.getCheckoutDirectory().resolve("models"));
  public static final TestParts PARTS = TestParts.fromClassPath();
  public static final ModelBuilder MODEL_BUILDER = new DefaultModelBuilder(PARTS);
  public static final GraphTestRunner GRAPH_RUNNER = new GraphTestRunner(ENGINE);
  public static final PyTorchImporter IMPORTER =
      new DefaultPyTorchImporter(RECIPE_LOADER, MODEL_BUILDER, PARTS);
  public static final List<String> CLASS_NAMES = List.of("pod", "stalk");

  /// Overrides that reduce any recipe's width, depth and input size.
  public static final List<String> TINY_MODEL_OVERRIDES = List.of("scale=[0.125, 0.33]", "size=64");

  private ModelFixtures() {}

  public static TrainableModel buildModel(String recipeName, int classCount, String... overrides) {
    return MODEL_BUILDER.buildNetwork(
        RECIPE_LOADER.loadRecipe(recipeName).withSettings(List.of(overrides)),
        IntStream.range(0, classCount).mapToObj(String::valueOf).toList(),
        List.of());
  }

  public static TrainableModel buildTinyModel(String recipeName, String... overrides) {
    return MODEL_BUILDER.buildNetwork(
        RECIPE_LOADER
            .loadRecipe(recipeName)
            .withSettings(TINY_MODEL_OVERRIDES)
            .withSettings(List.of(overrides)),
        CLASS_NAMES,
        List.of());
  }
}
