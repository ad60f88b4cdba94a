package org.lotuspick.runs;

import org.lotuspick.recipe.Recipe;

/// One variant with one seed.
public record Trial(Study.Variant variant, int seed) {
  /// The recipe key that each trial sets.
  public static final String SEED_KEY = "train.seed";

  /// Returns the directory relative to `runs/`: only letters, digits, dashes and one slash.
  public String getId() {
    return FileNameSanitizer.sanitizeName(variant.name()) + "/seed-" + seed;
  }

  public String getDisplayName() {
    return "%s, seed %s".formatted(variant.name(), seed);
  }

  public Recipe createRecipe() {
    return variant.recipe().withValue(SEED_KEY, seed);
  }
}
