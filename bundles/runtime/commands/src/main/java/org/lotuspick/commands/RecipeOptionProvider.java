package org.lotuspick.commands;

import java.util.List;
import org.lotuspick.api.part.OptionSpec;

/// A service that supplies the keys of a recipe, in the distribution that can train.
public interface RecipeOptionProvider {
  List<OptionSpec<?>> listRecipeOptions();
}
