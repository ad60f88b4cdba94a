package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.EngineSession.ExecutionMode;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;

/// Variables stay on the Java heap; each compiled graph packs those that it needs.
final class OneDnnSession implements EngineSession {
  private final ExecutionContext context;
  private final Map<String, HostTensor> variables = new HashMap<>();
  private final List<OneDnnCompiledGraph> compiledGraphs = new ArrayList<>();

  OneDnnSession(ExecutionContext context) {
    this.context = context;
  }

  @Override
  public Precision getPrecision() {
    return context.floatEncoding().equals(TensorEncoding.BF16) ? Precision.BF16 : Precision.FP32;
  }

  @Override
  public void writeVariable(String variableName, HostTensor value) {
    variables.put(variableName, copyTensor(value));
  }

  @Override
  public HostTensor readVariable(String variableName) {
    return copyTensor(getVariable(variableName));
  }

  @Override
  public CompiledGraph compileGraph(Graph graph, ExecutionMode mode) {
    if (mode != ExecutionMode.INFER) {
      throw new BadInputException("the onednn engine supports only inference");
    }
    compiledGraphs.add(
        new OneDnnCompiledGraph(context, ConstantFoldedGraph.of(graph, this::getVariable)));
    return compiledGraphs.getLast();
  }

  @Override
  public void close() {
    compiledGraphs.forEach(OneDnnCompiledGraph::close);
    compiledGraphs.clear();
  }

  private HostTensor getVariable(String name) {
    return requireNonNull(variables.get(name), () -> "no value for the variable " + name);
  }

  private static HostTensor copyTensor(HostTensor hostTensor) {
    return new HostTensor(hostTensor.shape(), hostTensor.values().clone());
  }
}
