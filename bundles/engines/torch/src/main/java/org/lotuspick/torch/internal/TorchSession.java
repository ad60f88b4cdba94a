package org.lotuspick.torch.internal;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.EngineSession.ExecutionMode;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// Holds variables as libtorch tensors and runs graphs as scripts over them.
final class TorchSession implements EngineSession {
  /// Enough images to amortize a GPU's kernel launches, in under 2 GB at scale s.
  private static final int GPU_BATCH_SIZE = 8;

  private record TorchTensor(NDArray array) implements InputValue.DeviceTensor {}

  private final NDManager manager;
  private final ExecutionConfig config;
  private final ScriptRunner runner;
  private final TensorTransfers transfers;
  private final Map<String, NDArray> variables = new HashMap<>();

  TorchSession(NDManager manager, ExecutionConfig config, ScriptCache cache) {
    this.manager = manager;
    this.config = config;
    runner = new ScriptRunner(cache);
    transfers = new TensorTransfers(runner, config);
  }

  @Override
  public Precision getPrecision() {
    return config.bf16() ? Precision.BF16 : Precision.FP32;
  }

  @Override
  public void writeVariable(String variableName, HostTensor value) {
    NDArray previousArray = variables.put(variableName, transfers.uploadTensor(manager, value));
    if (previousArray != null) {
      previousArray.close();
    }
  }

  @Override
  public HostTensor readVariable(String variableName) {
    return transfers.downloadTensor(getVariable(variableName));
  }

  @Override
  public CompiledGraph compileGraph(Graph graph, ExecutionMode mode) {
    ScriptedGraph scriptedGraph = ScriptedGraph.generate(graph, config, mode);
    NDList precomputedArrays =
        runner.runScript(
            runner.loadScript(scriptedGraph.setupStatements()),
            manager,
            getArguments(scriptedGraph.setupArguments(), manager, Map.of(), mode),
            mode == ExecutionMode.INFER ? mode : ExecutionMode.UPDATE);
    TorchScriptModule script = runner.loadScript(scriptedGraph.mainStatements());
    return inputs -> {
      // All arrays that a run allocates are freed when its outputs are closed.
      NDManager runManager = manager.newSubManager();
      try {
        List<NDArray> arguments =
            getArguments(scriptedGraph.mainArguments(), runManager, inputs, mode);
        arguments.addAll(precomputedArrays);
        NDList results = runner.runScript(script, runManager, arguments, mode);
        return new TorchOutputs(runManager, transfers, scriptedGraph.outputNames(), results);
      } catch (RuntimeException e) {
        runManager.close();
        throw e;
      }
    };
  }

  @Override
  public Optional<Counters> getCounters() {
    return Optional.of(runner.getCounters());
  }

  @Override
  public int getPreferredBatchSize() {
    return config.cuda() ? GPU_BATCH_SIZE : 1;
  }

  @Override
  public void close() {
    runner.close();
    manager.close();
  }

  private List<NDArray> getArguments(
      List<Op> sources,
      NDManager runManager,
      Map<String, ? extends InputValue> inputs,
      ExecutionMode mode) {
    List<NDArray> arguments = new ArrayList<>();
    for (Op source : sources) {
      if (source instanceof Op.Variable variable) {
        NDArray array = getVariable(variable.name());
        if (mode == ExecutionMode.TRAIN && variable.requiresGradient() && !array.hasGradient()) {
          array.setRequiresGradient(true);
        }
        arguments.add(array);
      } else {
        String name = ((Op.Input) source).name();
        arguments.add(
            switch (requireNonNull(inputs.get(name), () -> "no value for the input " + name)) {
              case HostTensor hostTensor -> transfers.uploadTensor(runManager, hostTensor);
              case InputValue.ImageBatch(var images) -> transfers.uploadImages(runManager, images);
              case InputValue.DeviceTensor deviceTensor -> ((TorchTensor) deviceTensor).array();
            });
      }
    }
    return arguments;
  }

  private NDArray getVariable(String name) {
    return requireNonNull(variables.get(name), () -> "no value for the variable " + name);
  }

  private record TorchOutputs(
      NDManager runManager, TensorTransfers transfers, List<String> outputNames, NDList arrays)
      implements CompiledGraph.GraphOutputs {
    @Override
    public HostTensor readOutput(String outputName) {
      return transfers.downloadTensor(getDeviceTensor(outputName).array());
    }

    @Override
    public TorchTensor getDeviceTensor(String outputName) {
      return new TorchTensor(arrays.get(outputNames.indexOf(outputName)));
    }

    @Override
    public void close() {
      runManager.close();
    }
  }
}
