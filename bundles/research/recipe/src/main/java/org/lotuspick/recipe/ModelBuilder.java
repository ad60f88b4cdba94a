package org.lotuspick.recipe;

import java.util.List;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.vision.Box;
import org.lotuspick.model.Model;
import org.osgi.annotation.versioning.ProviderType;

/// Resolves the parts that a recipe names and traces them into graphs.
@ProviderType
public interface ModelBuilder {
  /// The width and height of a recipe's training images, in pixels.
  static int getInputSize(Options recipe) {
    return recipe.get(RecipeSchema.INPUT_SIZE);
  }

  /// The size of the tiles that a recipe trains on, in source image pixels; 0 for no tiling.
  static int getTileSize(Options recipe) {
    return recipe.get(Model.ModelMetadata.TILE_SIZE);
  }

  /// Builds the network of `recipe` for `classNames`.
  ///
  /// @param boxes the training set's boxes at the recipe's input size; empty without a dataset
  TrainableModel buildNetwork(Recipe recipe, List<String> classNames, List<Box> boxes);
}
