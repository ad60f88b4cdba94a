package org.lotuspick.training.internal;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.DivergenceException;
import org.lotuspick.api.LotusException;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.PluginNotFoundException;
import org.lotuspick.evaluation.ErrorAnalysis;
import org.lotuspick.logging.LogFile;
import org.lotuspick.model.Model;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.recipe.WeightTransfer;
import org.lotuspick.runs.EnvironmentInfo;
import org.lotuspick.runs.EpochMetrics;
import org.lotuspick.runs.RunFiles;
import org.lotuspick.runs.RunRecord;
import org.lotuspick.support.ErrorMessages;
import org.lotuspick.training.JobManager.HotSwapResult;
import org.lotuspick.training.TrainingData;
import org.lotuspick.training.TrainingJob;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/// The training loop. One thread runs it; any other may read its state and hot-swap its parts.
public final class DefaultTrainingJob implements TrainingJob {
  private static final Logger LOGGER = LoggerFactory.getLogger(DefaultTrainingJob.class);

  private static final Duration PART_POLL_INTERVAL = Duration.ofMillis(200);

  private final TrainingServices services;
  private final RunDirectory runDirectory;
  private final Checkpoint.RunInputs runInputs;
  private final TrainingData trainingData;

  private final AtomicReference<@Nullable HotSwapRequest> pendingSwap = new AtomicReference<>();
  private final CompletableFuture<HotSwapResult> termination = new CompletableFuture<>();
  private final BackgroundWriter writer = new BackgroundWriter();
  private ValidationSet validationSet;
  private volatile TrainableModel network;
  private volatile TrainingState state;
  private volatile boolean waitingForPart;
  private Consumer<Path> epochListener = _ -> {};

  DefaultTrainingJob(
      TrainingServices services,
      RunDirectory runDirectory,
      Checkpoint checkpoint,
      TrainingData trainingData) {
    this.services = services;
    this.runDirectory = runDirectory;
    this.runInputs = checkpoint.runInputs();
    this.trainingData = trainingData;
    network = checkpoint.network();
    state = checkpoint.state();
    validationSet =
        ValidationSet.of(
            services.pluginRegistry(), trainingData.validationExamples(), network.metadata());
  }

  @Override
  public TrainingJob withEpochListener(Consumer<Path> epochListener) {
    this.epochListener = epochListener;
    return this;
  }

  @Override
  public TrainingResult run(Progress progress) throws InterruptedException {
    return LogFile.callWithFile(
        runDirectory.getPath().resolve(RunFiles.LOG), () -> trainAndClose(progress));
  }

  /// Applies `settings` to the recipe from the next optimizer step on, and returns after that step.
  /// If the new recipe fails to build or fails in that step, training continues with the old one.
  synchronized HotSwapResult swapRecipe(List<String> settings) {
    HotSwapRequest swapRequest = new HotSwapRequest(services, network, trainingData, settings);
    pendingSwap.set(swapRequest);
    try {
      return swapRequest.result.applyToEither(termination, Function.identity()).join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNull(e.getCause());
      String message = "swap rejected: " + ErrorMessages.formatLastLine(cause);
      throw cause instanceof LotusException error
          ? error.withMessage(message)
          : new BadInputException(message, cause);
    }
  }

  Path getDirectory() {
    return runDirectory.getPath();
  }

  TrainingState getState() {
    return state;
  }

  int getEpochCount() {
    return network.config().epochCount();
  }

  /// Whether the job is blocked until a stopped runtime plug-in is available again.
  boolean isWaitingForPart() {
    return waitingForPart;
  }

  private TrainingResult trainAndClose(Progress progress) throws InterruptedException {
    try (runDirectory;
        writer) {
      runDirectory.measureOverlap(trainingData.validationExamples(), progress);
      trainEpochs(progress);
      return new TrainingResult(runDirectory.getBestModelPath().toString(), state.epochs());
    } finally {
      validationSet.close();
      termination.completeExceptionally(new BadInputException("the job has ended"));
    }
  }

  private void trainEpochs(Progress progress) throws InterruptedException {
    TrainingContext context = createContext(network);
    try {
      int tileCount = context.schedule().epochImageCount() - trainingData.trainingExamples().size();
      String precision = context.stepExecutor().getPrecision().toString();
      String imageCountText = trainingData.trainingExamples().size() + " images";
      imageCountText += tileCount == 0 ? "" : " and " + tileCount + " tiles";
      String gpuSuffix = services.engine().getGpu().map(gpu -> " on " + gpu).orElse("");
      progress.note(
          "training %s on %s, in %s%s"
              .formatted(network.metadata().name(), imageCountText, precision, gpuSuffix));
      runDirectory.addEnvironment(
          new RunRecord.RunEnvironment(
              EnvironmentInfo.detect(), services.getDevice().toString(), precision));
      saveCheckpoint(context);
      LOGGER.info(
          "training {} from step {} on {}, in {}",
          network.metadata().name(),
          state.stepCount(),
          services.getDevice(),
          context.stepExecutor().getPrecision());
      while (state.epochs().size() < getEpochCount()) {
        if (state.imageCount() >= context.schedule().epochImageCount()) {
          finishEpoch(context, progress);
        } else {
          HotSwapRequest swapRequest = pendingSwap.getAndSet(null);
          if (swapRequest == null) {
            runStep(context, progress);
          } else {
            context = runStepWithSwap(swapRequest, context);
          }
        }
        writer.checkFailure();
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
    } catch (InterruptedException | CancellationException _) {
      Thread.interrupted();
      saveCheckpoint(context);
      progress.note("stopped; resume with 'train --resume %s'".formatted(runDirectory.getPath()));
      throw new InterruptedException();
    } finally {
      context.close();
    }
  }

  private void runStep(TrainingContext context, Progress progress) throws InterruptedException {
    int epochIndex = state.epochs().size();
    try {
      state = context.runStep(state);
      waitingForPart = false;
      long epochImageCount = context.schedule().epochImageCount();
      long completedCount = epochIndex * epochImageCount + state.imageCount();
      String detail =
          String.format(
              Locale.ROOT, "epoch %d, loss %.4f", epochIndex + 1, state.computeMeanLoss());
      progress.advance("train", completedCount, getEpochCount() * epochImageCount, detail);
    } catch (PluginNotFoundException e) {
      if (!waitingForPart) {
        saveCheckpoint(context);
        progress.note("saved a checkpoint; waiting for a plug-in: " + e.getMessage());
        LOGGER.warn("waiting for a plug-in", e);
        waitingForPart = true;
      }
      Thread.sleep(PART_POLL_INTERVAL);
    } catch (DivergenceException e) {
      throw e.withMessage(
          "%s: in epoch %s %s; the last checkpoint is intact. Try a lower learning rate (optimizer.rate)"
              .formatted(runDirectory.getPath(), epochIndex + 1, e.getMessage()));
    }
  }

  /// Runs one step with the swapped network. Returns its context, or `oldContext` on failure.
  private TrainingContext runStepWithSwap(HotSwapRequest swapRequest, TrainingContext oldContext) {
    writer.awaitCompletion();
    TrainingContext newContext = null;
    try {
      if (swapRequest.network.config().epochCount() <= state.epochs().size()) {
        throw new BadInputException(
            "train.epochs is %d, but the job is already in epoch %d"
                .formatted(swapRequest.network.config().epochCount(), state.epochs().size() + 1));
      }
      WeightTransfer transfer =
          swapRequest.transferState(oldContext.stepExecutor().createSnapshot());
      newContext = createContext(transfer.network());
      TrainingState nextState = newContext.runStep(state.recordSwap(swapRequest.settings));
      runDirectory.saveCheckpoint(
          new Checkpoint(runInputs, nextState, newContext.stepExecutor().createSnapshot()));
      HotSwapResult result =
          new HotSwapResult(
              state.stepCount(),
              transfer.transferredNames().size(),
              transfer.toModulePaths(transfer.missingNames()),
              transfer.toModulePaths(transfer.unusedNames()));
      network = newContext.network();
      state = nextState;
      oldContext.close();
      LOGGER.info("applied the swap {}", swapRequest.settings);
      swapRequest.result.complete(result);
      return newContext;
    } catch (RuntimeException e) {
      if (newContext != null) {
        newContext.close();
      }
      LOGGER.warn("rejected the swap {}", swapRequest.settings, e);
      swapRequest.result.completeExceptionally(e);
      return oldContext;
    }
  }

  private void finishEpoch(TrainingContext context, Progress progress) {
    int epochNumber = state.epochs().size() + 1;
    TrainableModel snapshot = context.stepExecutor().createSnapshot();
    Model model = snapshot.createEmaModel();
    boolean shouldValidate =
        epochNumber % network.config().validationInterval() == 0 || epochNumber == getEpochCount();
    ErrorAnalysis errorAnalysis = shouldValidate ? validateModel(model) : null;
    Map<String, Double> validationMetrics = Map.of();
    if (errorAnalysis != null) {
      Map<String, Double> losses =
          validationSet.computeMeanLosses(services, context.stepExecutor(), snapshot, model);
      validationMetrics = EpochMetrics.collectValidationMetrics(errorAnalysis.metrics(), losses);
    }
    double learningRate = context.schedule().getFinalLearningRate(epochNumber - 1);
    TrainingState nextState = state.recordEpoch(learningRate, validationMetrics);
    String summary = nextState.epochs().getLast().formatSummary(getEpochCount());
    writer.submitTask(() -> {
      runDirectory.saveEpoch(
          new Checkpoint(runInputs, nextState, snapshot), model, errorAnalysis, progress);
      progress.note(summary);
      LOGGER.info("{}", summary);
      epochListener.accept(runDirectory.getPath());
    });
    state = nextState;
  }

  private ErrorAnalysis validateModel(Model model) {
    if (validationSet.inputSize() != model.metadata().size()) {
      validationSet.close();
      validationSet =
          ValidationSet.of(
              services.pluginRegistry(), trainingData.validationExamples(), model.metadata());
    }
    return validationSet.evaluateModel(services, model, runInputs.precision());
  }

  private TrainingContext createContext(TrainableModel newNetwork) {
    return TrainingContext.of(
        services, runInputs.precision(), newNetwork, trainingData.trainingExamples());
  }

  private void saveCheckpoint(TrainingContext context) {
    writer.awaitCompletion();
    runDirectory.saveCheckpoint(
        new Checkpoint(runInputs, state, context.stepExecutor().createSnapshot()));
  }
}
