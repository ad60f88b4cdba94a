/// Builds graphs from a YAML recipe. [RecipeLoader] resolves inheritance and overrides, and
/// [ModelBuilder] traces the parts that a recipe names.
@Export
@Version("1.0.0")
package org.lotuspick.recipe;

import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
