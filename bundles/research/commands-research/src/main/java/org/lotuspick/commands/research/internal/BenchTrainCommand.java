package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.training.TrainingBenchmark;
import org.lotuspick.training.TrainingJobFactory;
import org.lotuspick.training.TrainingRequest;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "bench --train",
    summary = "Time a recipe's training steps and its data loader",
    example = "bench --train lotus-seg --data images --batch 16")
public final class BenchTrainCommand implements Command {
  private final RecipeLoader recipeLoader;
  private final TrainingJobFactory jobFactory;

  @Parameters(paramLabel = "RECIPE", description = "A recipe's name, or a YAML file.")
  private String recipeName = "";

  @Option(names = "--data", paramLabel = "PATH", required = true, description = "The dataset.")
  private Path datasetPath = Path.of("");

  @Option(
      names = "--seconds",
      description = "The duration of each measurement, and of its warm-up.")
  private double seconds = 5;

  @Mixin private TrainingOptions trainingOptions = new TrainingOptions();

  @Mixin private DataConfigOptions dataOptions = new DataConfigOptions();

  @Activate
  public BenchTrainCommand(
      @Reference RecipeLoader recipeLoader, @Reference TrainingJobFactory jobFactory) {
    this.recipeLoader = recipeLoader;
    this.jobFactory = jobFactory;
  }

  @Override
  public TrainingBenchmark run(Invocation invocation) {
    Recipe recipe =
        trainingOptions.applyTo(
            recipeLoader.loadRecipe(invocation.nameOrPath(recipeName)), dataOptions);
    var request =
        new TrainingRequest(
            recipe, datasetPath, null, trainingOptions.precision, trainingOptions.device);
    return jobFactory.runBenchmark(request, seconds, invocation.progress());
  }
}
