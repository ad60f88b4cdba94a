package org.lotuspick.commands.research.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.network.ProtoNet;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ServiceScope;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "describe",
    summary = "Show the stages, parameters and GFLOPs of a recipe or model",
    example = "describe lpss-yolov5 --classes 2 --set scale=n")
public final class DescribeCommand implements Command {
  private final PluginRegistry registry;
  private final RecipeLoader recipeLoader;
  private final ModelBuilder modelBuilder;
  private final ModelLoader modelLoader;

  @Parameters(
      paramLabel = "RECIPE|MODEL",
      description = "A recipe's name, a YAML file, or a model.")
  private String recipeOrModel = "";

  @Option(
      names = "--classes",
      paramLabel = "N",
      description = "For a recipe; as in the papers, 2 for a segmenter and 1 for a detector.")
  private @Nullable Integer classCount;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Set a key; see 'help recipe'.")
  private List<String> settings = new ArrayList<>();

  @Activate
  public DescribeCommand(
      @Reference PluginRegistry registry,
      @Reference RecipeLoader recipeLoader,
      @Reference ModelBuilder modelBuilder,
      @Reference ModelLoader modelLoader) {
    this.registry = registry;
    this.recipeLoader = recipeLoader;
    this.modelBuilder = modelBuilder;
    this.modelLoader = modelLoader;
  }

  @Override
  public ModelSummary run(Invocation invocation) {
    String nameOrPath = invocation.nameOrPath(recipeOrModel);
    if (!modelLoader.isModelFile(Path.of(nameOrPath))) {
      return ModelSummary.of(
          buildModel(recipeLoader.loadRecipe(nameOrPath).withSettings(settings)));
    }
    if (classCount != null || !settings.isEmpty()) {
      throw new BadInputException(
          "--classes and --set apply only to a recipe, not to a model file");
    }
    return ModelSummary.of(modelLoader.loadGraphModel(Path.of(nameOrPath)));
  }

  private Model buildModel(Recipe recipe) {
    int resolvedClassCount =
        classCount != null
            ? classCount
            : recipe.toOptions().section("head").get(ProtoNet.MASKS) ? 2 : 1;
    if (resolvedClassCount < 1 || resolvedClassCount > 10_000) {
      throw new BadInputException("--classes must be from 1 to 10000, not " + resolvedClassCount);
    }
    SampleLoader.validateOptions(registry, recipe.toOptions().section("augment"));
    List<String> classNames =
        IntStream.range(0, resolvedClassCount).mapToObj(String::valueOf).toList();
    return modelBuilder.buildNetwork(recipe, classNames, List.of()).toModel();
  }
}
