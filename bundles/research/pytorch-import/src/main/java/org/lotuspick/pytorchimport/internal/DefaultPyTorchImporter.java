package org.lotuspick.pytorchimport.internal;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.network.Backbone;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.PretrainedWeights;
import org.lotuspick.model.TrainingImages;
import org.lotuspick.pytorchimport.PyTorchImporter;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.WeightTransfer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/// Infers the recipe of a checkpoint from its tensors, and maps their names.
@Component
public final class DefaultPyTorchImporter implements PyTorchImporter {

  private final RecipeLoader recipeLoader;
  private final ModelBuilder modelBuilder;
  private final PluginRegistry pluginRegistry;

  @Activate
  public DefaultPyTorchImporter(
      @Reference RecipeLoader recipeLoader,
      @Reference ModelBuilder modelBuilder,
      @Reference PluginRegistry pluginRegistry) {
    this.pluginRegistry = pluginRegistry;
    this.recipeLoader = recipeLoader;
    this.modelBuilder = modelBuilder;
  }

  @Override
  public PretrainedWeights loadPretrainedWeights(Path file, Recipe recipe) {
    if (!isTorchFile(file)) {
      return PretrainedWeights.of(file, ModelFile.readModel(file));
    }
    return TorchFile.read(
        file,
        (torchFile, root) -> {
          Map<String, HostTensor> stateDict = StateDict.read(torchFile, root);
          return stateDict.isEmpty()
              ? PretrainedWeights.of(file, buildModel(YoloCheckpoint.read(torchFile, root)))
              : mapBackboneWeights(file, stateDict, recipe);
        });
  }

  private PretrainedWeights mapBackboneWeights(
      Path file, Map<String, HostTensor> stateDict, Recipe recipe) {
    return pluginRegistry.withPart(
        Backbone.class,
        recipe.toOptions().section("backbone").text("use"),
        backbone -> {
          Map<String, HostTensor> weights = new TreeMap<>();
          stateDict.forEach(
              (name, value) -> weights.put("backbone." + backbone.placeOf(name), value));
          return new PretrainedWeights(file, List.of(), weights, TrainingImages.UNKNOWN);
        });
  }

  private static boolean isTorchFile(Path file) {
    return file.toString().matches("(?is).*\\.pth?");
  }

  @Override
  public Model convertCheckpoint(Path file) {
    return TorchFile.read(
        file, (torchFile, root) -> buildModel(YoloCheckpoint.read(torchFile, root)));
  }

  private Model buildModel(YoloCheckpoint checkpoint) {
    TrainableModel network =
        modelBuilder.buildNetwork(
            checkpoint.inferRecipe(recipeLoader), checkpoint.classNames(), List.of());
    WeightTransfer transfer = WeightTransfer.of(network, checkpoint.getWeights());
    Stream.concat(transfer.missingNames().stream(), transfer.unusedNames().stream())
        .findFirst()
        .ifPresent(name -> {
          throw YoloCheckpoint.createNotStockError("its weights differ at " + name);
        });
    return transfer.network().toModel();
  }
}
