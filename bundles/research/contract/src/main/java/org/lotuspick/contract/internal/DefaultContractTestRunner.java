package org.lotuspick.contract.internal;

import java.io.IOException;
import java.util.List;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.FrameRecorder;
import org.lotuspick.api.camera.FrameSource;
import org.lotuspick.api.camera.PoseSource;
import org.lotuspick.api.data.DatasetFormat;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.part.PluginRegistry;
import org.lotuspick.api.pick.DepthEstimator;
import org.lotuspick.api.pick.Pairing;
import org.lotuspick.api.pick.PointLocator;
import org.lotuspick.api.sink.TargetSink;
import org.lotuspick.contract.ContractTestRunner;
import org.lotuspick.contract.ContractTestRunner.ContractTestResult;
import org.lotuspick.model.ModelFormat;
import org.lotuspick.recipe.ModelBuilder;
import org.lotuspick.recipe.Recipe;
import org.lotuspick.recipe.RecipeLoader;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.training.TrainingJobFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// Selects the checks for each role.
@Component
public final class DefaultContractTestRunner implements ContractTestRunner {
  private static final Logger LOGGER = LoggerFactory.getLogger(DefaultContractTestRunner.class);

  @FunctionalInterface
  private interface PartCheck<T> {
    void checkPart(T part) throws IOException;
  }

  private final PluginRegistry registry;
  private final RecipeLoader recipeLoader;
  private final ModelBuilder modelBuilder;
  private final TrainingJobFactory jobFactory;
  private final GraphTestRunner graphRunner;

  @Activate
  public DefaultContractTestRunner(
      @Reference PluginRegistry registry,
      @Reference RecipeLoader recipeLoader,
      @Reference ModelBuilder modelBuilder,
      @Reference TrainingJobFactory jobFactory,
      @Reference(target = Engine.TRAINING_ENGINE_FILTER) Engine engine) {
    this.registry = registry;
    this.recipeLoader = recipeLoader;
    this.modelBuilder = modelBuilder;
    this.jobFactory = jobFactory;
    graphRunner = new GraphTestRunner(engine);
  }

  @Override
  public ContractTestResult checkPart(String role, String name) throws IOException {
    try {
      runContractTest(role, name);
      return new ContractTestResult(role, name, true, "");
    } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
      LOGGER.debug("{} {} failed its contract test", role, name, e);
      return new ContractTestResult(role, name, false, ErrorMessages.formatLastLine(e));
    }
  }

  private void runContractTest(String role, String name) throws IOException {
    switch (role) {
      case "backbone", "neck", "attention", "head" -> checkNetworkModule(role + "=" + name);
      case "block" -> checkNetworkModule("neck.fuse=" + name);
      case "box-loss" -> {
        checkLeasedPart(
            BoxLoss.class,
            name,
            part -> new BoxLossContract(graphRunner, part).checkLossAndGradient());
        createNetworkContract("loss.box=" + name).checkTraining(jobFactory);
      }
      case "mask-loss" ->
          createNetworkContract("head.masks=true", "loss.mask=" + name).checkTraining(jobFactory);
      case "optimizer" -> createNetworkContract("optimizer=" + name).checkTraining(jobFactory);
      case "engine" ->
          checkLeasedPart(Engine.class, name, part -> createNetworkContract().checkEngine(part));
      case "augmentation" -> RuntimePluginContracts.checkAugmentation(registry, name);
      case "dataset-format" ->
          checkLeasedPart(DatasetFormat.class, name, RuntimePluginContracts::checkDatasetFormat);
      case "model-format" ->
          checkLeasedPart(ModelFormat.class, name, RuntimePluginContracts::checkModelFormat);
      case "pairing" -> checkLeasedPart(Pairing.class, name, RuntimePluginContracts::checkPairing);
      case "locator" ->
          checkLeasedPart(PointLocator.class, name, RuntimePluginContracts::checkLocator);
      case "depth" ->
          checkLeasedPart(DepthEstimator.class, name, RuntimePluginContracts::checkDepthEstimator);
      case "source" ->
          checkLeasedPart(
              FrameSource.class, name, part -> RuntimePluginContracts.checkSource(part::accepts));
      case "pose-source" ->
          checkLeasedPart(
              PoseSource.class, name, part -> RuntimePluginContracts.checkSource(part::accepts));
      case "sink" -> registry.acquireLease(TargetSink.class, name).close();
      case "recorder" -> registry.acquireLease(FrameRecorder.class, name).close();
      default -> throw new BadInputException("the role %s has no contract".formatted(role));
    }
  }

  private void checkNetworkModule(String override) throws IOException {
    NetworkContract contract = createNetworkContract(override);
    contract.checkLayers();
    contract.checkTraining(jobFactory);
  }

  private NetworkContract createNetworkContract(String... overrides) {
    Recipe recipe =
        recipeLoader
            .loadRecipe("yolov5n")
            .withSettings(
                List.of(
                    "size=" + SyntheticFixture.IMAGE_SIZE, "optimizer=sgd", "scale=[0.25, 0.1]"))
            .withSettings(List.of(overrides));
    return new NetworkContract(
        graphRunner, modelBuilder.buildNetwork(recipe, SyntheticFixture.CLASSES, List.of()));
  }

  private <T> void checkLeasedPart(Class<T> role, String name, PartCheck<T> check)
      throws IOException {
    try (Lease<T> lease = registry.acquireLease(role, name)) {
      check.checkPart(lease.part());
    }
  }
}
