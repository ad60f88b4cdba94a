package org.lotuspick.commands.research.internal;

import java.util.List;
import java.util.stream.Stream;
import org.lotuspick.api.part.OptionSpec;
import org.lotuspick.commands.RecipeOptionProvider;
import org.lotuspick.data.DataConfig;
import org.lotuspick.recipe.RecipeSchema;
import org.osgi.service.component.annotations.Component;

/// Joins the keys that the recipe and data bundles declare.
@Component
public final class RecipeSchemaProvider implements RecipeOptionProvider {
  @Override
  public List<OptionSpec<?>> listRecipeOptions() {
    return Stream.concat(RecipeSchema.OPTIONS.stream(), Stream.of(DataConfig.SCHEMA)).toList();
  }
}
