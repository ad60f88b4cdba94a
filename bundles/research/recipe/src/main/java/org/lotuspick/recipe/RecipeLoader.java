package org.lotuspick.recipe;

import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/// Loads bundled recipes by name, and other recipes by path.
@ProviderType
public interface RecipeLoader {
  /// The names of the bundled recipes.
  List<String> listNames();

  /// A bundled recipe by name, or a file.
  Recipe loadRecipe(String nameOrPath);

  /// A bundled recipe by name, or a file relative to `baseDirectory`.
  Recipe loadRecipe(String nameOrPath, Path baseDirectory);
}
