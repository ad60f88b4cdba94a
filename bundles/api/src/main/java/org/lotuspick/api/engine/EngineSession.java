package org.lotuspick.api.engine;

import java.util.Optional;
import org.lotuspick.api.graph.Graph;
import org.osgi.annotation.versioning.ProviderType;

/// Variables in an engine's memory, and the compiled graphs that share them. Not thread-safe.
@ProviderType
public interface EngineSession extends AutoCloseable {
  /// The name of the output of a [ExecutionMode#TRAIN] graph that is differentiated.
  String LOSS = "loss";

  /// The side effects of a compiled graph.
  enum ExecutionMode {
    /// None. The graph uses the values that the variables had at compile time.
    INFER,
    /// Uses batch statistics, and accumulates the gradient of [#LOSS] for each trainable variable.
    /// Assigns each output to the variable of the same name, if any.
    TRAIN,
    /// Assigns each output to the variable of the same name, and clears the gradients it read.
    UPDATE
  }

  /// The precision in use; never [Precision#AUTO].
  Precision getPrecision();

  /// Creates or replaces the variable `variableName`.
  void writeVariable(String variableName, HostTensor value);

  /// Copies the variable `variableName` to the Java heap.
  HostTensor readVariable(String variableName);

  /// Compiles `graph`, whose variables must exist. The result is valid until the session closes.
  CompiledGraph compileGraph(Graph graph, ExecutionMode mode);

  /// Cumulative counters of this session's compiled graphs.
  ///
  /// @param operatorCount calls of the engine's operators in forward passes, including views
  /// @param hostSyncCount operations for which the host blocks until the GPU's queue is empty; the
  ///   CPU counts the same operations
  record Counters(long operatorCount, long hostSyncCount) {}

  /// Empty if the engine has no counters.
  default Optional<Counters> getCounters() {
    return Optional.empty();
  }

  /// The inference batch size to use if throughput matters more than latency.
  default int getPreferredBatchSize() {
    return 1;
  }

  @Override
  void close();
}
