package org.lotuspick.training.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.data.DataConfig;
import org.lotuspick.data.SampleLoader;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.WeightTransfer;
import org.lotuspick.training.JobManager.HotSwapResult;
import org.lotuspick.training.TrainingData;

/// A change to a running job's recipe, already built and pending until the job's next step.
final class HotSwapRequest {

  final List<String> settings;
  final TrainableModel network;
  final CompletableFuture<HotSwapResult> result = new CompletableFuture<>();

  HotSwapRequest(
      TrainingServices services,
      TrainableModel currentNetwork,
      TrainingData trainingData,
      List<String> settings) {
    this.settings = List.copyOf(settings);
    Recipe recipe =
        new Recipe(currentNetwork.metadata().name(), currentNetwork.metadata().recipe())
            .withSettings(settings);
    SampleLoader.validateOptions(services.pluginRegistry(), recipe.toOptions().section("augment"));
    Object currentData = currentNetwork.metadata().recipe().get(DataConfig.KEY);
    if (!Objects.equals(recipe.values().get(DataConfig.KEY), currentData)) {
      throw new BadInputException(
          "classes and splits cannot change within a run; start a new one with --weights");
    }
    network = trainingData.buildNetwork(services.modelBuilder(), recipe);
    if (network.metadata().readTileSize() != currentNetwork.metadata().readTileSize()) {
      throw new BadInputException(
          "tile cannot change within a run; start a new one with --weights");
    }
    network
        .partRevisions()
        .forEach((partKey, revision) -> {
          String partName = partKey.substring(partKey.indexOf(' ') + 1);
          if (!currentNetwork.partRevisions().getOrDefault(partKey, revision).equals(revision)
              && settings.stream().noneMatch(setting -> setting.endsWith("=" + partName))) {
            throw new BadInputException(
                "the swap would also change %s, whose bundle has been updated; name it in the swap too"
                    .formatted(partKey));
          }
        });
  }

  /// Transfers each variable whose name and shape match to the new network, with its EMA and
  /// optimizer state.
  WeightTransfer transferState(TrainableModel trainedNetwork) {
    WeightTransfer transfer = WeightTransfer.of(network, trainedNetwork.toModel().weights());
    Set<String> transferredNames = Set.copyOf(transfer.transferredNames());
    Map<String, HostTensor> values = new LinkedHashMap<>(transfer.network().values());
    for (Op.Variable variable : network.optimizerGraph().listVariables()) {
      HostTensor previousValue = trainedNetwork.values().get(variable.name());
      if (previousValue != null
          && previousValue.shape().equals(variable.shape())
          && transferredNames.contains(OptimizerIoNames.getParameterName(variable.name()))) {
        values.put(variable.name(), previousValue);
      }
    }
    return new WeightTransfer(
        network.withValues(values),
        transfer.transferredNames(),
        transfer.missingNames(),
        transfer.unusedNames());
  }
}
