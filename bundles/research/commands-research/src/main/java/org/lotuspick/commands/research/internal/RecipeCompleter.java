package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.List;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.shell.Vocabulary;
import org.lotuspick.study.StudyConfigReader;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Completes the names of the bundled recipes and studies.
@Component
public final class RecipeCompleter implements Vocabulary {
  private final RecipeLoader recipeLoader;
  private final Path studiesDirectory;

  @Activate
  public RecipeCompleter(BundleContext context, @Reference RecipeLoader recipeLoader) {
    this.recipeLoader = recipeLoader;
    studiesDirectory = Path.of(context.getProperty("lotus.home"), "models", "studies");
  }

  @Override
  public List<String> words(String argument, List<String> precedingArguments) {
    return switch (argument) {
      case "RECIPE", "RECIPE|MODEL", "--recipe" -> recipeLoader.listNames();
      case "STUDY" -> StudyConfigReader.listNames(studiesDirectory);
      default -> List.of();
    };
  }
}
