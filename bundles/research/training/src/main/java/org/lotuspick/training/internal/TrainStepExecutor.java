package org.lotuspick.training.internal;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.DivergenceException;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;

/// Holds a network in an engine's memory and trains it one optimizer step at a time.
public final class TrainStepExecutor implements AutoCloseable {
  private final TrainingGraphs graphs;
  private final EngineSession session;
  private final CompiledGraph trainingProgram;
  private final CompiledGraph optimizerProgram;
  private long optimizerOperatorCount;

  public TrainStepExecutor(Engine engine, Precision precision, TrainableModel network) {
    graphs = new TrainingGraphs(network);
    session = engine.open(precision);
    try {
      graphs.packValues(network.values()).forEach(session::writeVariable);
      trainingProgram =
          session.compileGraph(graphs.getTrainingGraph(), EngineSession.ExecutionMode.TRAIN);
      optimizerProgram =
          session.compileGraph(graphs.getOptimizerGraph(), EngineSession.ExecutionMode.UPDATE);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  public TrainingGraphs getGraphs() {
    return graphs;
  }

  /// Accumulates the gradients of `microBatches`, then runs the optimizer.
  ///
  /// @param microBatches from [TrainingGraphs#createCollator]
  /// @param hyperparameters the inputs of [OptimizerIoNames]
  /// @return each loss component, summed over the images
  /// @throws DivergenceException if the loss or its gradient is not finite; the weights are then
  ///   invalid
  public Map<String, Double> runStep(
      List<Batch> microBatches, Map<String, HostTensor> hyperparameters) {
    microBatches.forEach(batch -> trainingProgram.run(batch.inputs()).close());
    long operatorCountBefore = getCounters().operatorCount();
    try (CompiledGraph.GraphOutputs outputs = optimizerProgram.run(hyperparameters)) {
      optimizerOperatorCount = getCounters().operatorCount() - operatorCountBefore;
      float[] summary = outputs.readOutput(TrainingGraphs.SUMMARY_OUTPUT).values();
      Map<String, Double> lossSums = new LinkedHashMap<>();
      for (String name : graphs.getLossNames()) {
        lossSums.put(name, requireFinite(name + " loss", summary[lossSums.size()]));
      }
      requireFinite("gradient", summary[lossSums.size()]);
      return lossSums;
    }
  }

  /// The effective precision of the session.
  public Precision getPrecision() {
    return session.getPrecision();
  }

  /// The network with its current values: weights, EMA and optimizer state.
  public TrainableModel createSnapshot() {
    return graphs.getNetwork().withValues(graphs.unpackValues(session::readVariable));
  }

  EngineSession.Counters getCounters() {
    return session.getCounters().orElseThrow();
  }

  /// The operator count of the latest optimizer step.
  long getOptimizerOperatorCount() {
    return optimizerOperatorCount;
  }

  @Override
  public void close() {
    session.close();
  }

  private static double requireFinite(String name, float value) {
    if (!Float.isFinite(value)) {
      throw new DivergenceException("the %s is %s".formatted(name, value));
    }
    return value;
  }
}
