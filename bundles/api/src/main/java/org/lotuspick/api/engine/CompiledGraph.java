package org.lotuspick.api.engine;

import java.util.Map;
import org.osgi.annotation.versioning.ProviderType;

/// A compiled graph.
@ProviderType
public interface CompiledGraph {
  /// Executes the graph on `inputs`, by name. The previous run's outputs must have been closed.
  GraphOutputs run(Map<String, ? extends InputValue> inputs);

  /// The outputs of one run, which hold the engine's memory until they are closed.
  @ProviderType
  interface GraphOutputs extends AutoCloseable {
    /// Copies the output `outputName` to the Java heap.
    HostTensor readOutput(String outputName);

    /// Returns `outputName` without copying, as an input for another graph of this session.
    InputValue.DeviceTensor getDeviceTensor(String outputName);

    @Override
    void close();
  }
}
