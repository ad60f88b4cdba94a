package org.lotuspick.onnxruntime.internal;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.onnx.OnnxEncoder;
import org.lotuspick.support.Concurrency;

/// Variables stay on the Java heap. Each compiled graph is an ONNX model with those that it needs
/// as initializers, from which ONNX Runtime folds the constants.
final class OnnxRuntimeSession implements EngineSession, ExternalModel.Compiler {
  private static final OnnxEncoder ENCODER = new OnnxEncoder("graph", Map.of(), Map.of(), false);

  private final OrtEnvironment environment;
  private final @Nullable Gpu gpu;
  private final Map<String, HostTensor> variables = new HashMap<>();
  private final List<OrtGraph> compiledGraphs = new ArrayList<>();

  OnnxRuntimeSession(OrtEnvironment environment, @Nullable Gpu gpu) {
    this.environment = environment;
    this.gpu = gpu;
  }

  @Override
  public Precision getPrecision() {
    return Precision.FP32;
  }

  @Override
  public void writeVariable(String variableName, HostTensor value) {
    variables.put(variableName, new HostTensor(value.shape(), value.values().clone()));
  }

  @Override
  public HostTensor readVariable(String variableName) {
    HostTensor value =
        requireNonNull(
            variables.get(variableName), () -> "no value for the variable " + variableName);
    return new HostTensor(value.shape(), value.values().clone());
  }

  @Override
  public CompiledGraph compileGraph(Graph graph, ExecutionMode mode) {
    if (mode != ExecutionMode.INFER) {
      throw new BadInputException("the onnxruntime engine supports only inference");
    }
    Map<Integer, HostTensor> constants = new HashMap<>();
    for (int i = 0; i < graph.nodes().size(); i++) {
      if (graph.nodes().get(i).op() instanceof Op.Variable variable) {
        constants.put(i, readVariable(variable.name()));
      }
    }
    return loadGraph(
        ENCODER.encodeGraph(graph, constants),
        e -> new IllegalStateException("ONNX Runtime failed: " + OrtGraph.formatError(e), e));
  }

  @Override
  public CompiledGraph compileModel(ExternalModel model) {
    OrtGraph graph =
        loadGraph(
            model.content(),
            e ->
                new BadInputException(
                    "%s: ONNX Runtime cannot run it: %s"
                        .formatted(model.file(), OrtGraph.formatError(e)),
                    e));
    return ExternalGraph.create(model, graph);
  }

  @Override
  public void close() {
    compiledGraphs.forEach(OrtGraph::close);
    compiledGraphs.clear();
  }

  private OrtGraph loadGraph(byte[] content, Function<OrtException, RuntimeException> errorMapper) {
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(Concurrency.getThreadCount());
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      // Otherwise the content could pass for ONNX Runtime's own format, which is not validated.
      options.addConfigEntry("session.load_model_format", "ONNX");
      // Each graph has a thread pool, which would compete with the next graph's while it spins.
      options.addConfigEntry("session.force_spinning_stop", "1");
      // `Quantize` is simulated, since the weights have no calibrated int8 form in the graph.
      options.addConfigEntry("session.disable_quant_qdq", "1");
      if (gpu != null) {
        options.addCUDA(gpu.index());
      }
      compiledGraphs.add(
          new OrtGraph(environment, environment.createSession(content, options), errorMapper));
      return compiledGraphs.getLast();
    } catch (OrtException e) {
      throw errorMapper.apply(e);
    }
  }
}
