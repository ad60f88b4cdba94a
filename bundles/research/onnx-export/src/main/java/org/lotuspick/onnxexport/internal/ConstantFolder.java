package org.lotuspick.onnxexport.internal;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;

/// Evaluates the subgraphs that do not depend on a graph's inputs.
final class ConstantFolder {
  private ConstantFolder() {}

  /// Specializes `graph` for one shape of its only input, so that no size is read at run time.
  static Graph specializeForShape(Graph graph, List<Integer> inputShape) {
    return graph.rewriteNodes((builder, _, op, inputs) ->
        switch (op) {
          case Op.Input input -> builder.apply(new Op.Input(input.name(), inputShape));
          case Op.Size(int axis) -> builder.addConstant(inputs.getFirst().shape().get(axis));
          case Op.Range(int axis) -> builder.apply(createRangeConstant(inputs.getFirst(), axis));
          case Op.Take(int axis)
              when inputs.get(1).op().equals(createRangeConstant(inputs.getFirst(), axis)) ->
              inputs.getFirst();
          case Op.Reshape _ ->
              inputs.getFirst().apply(new Op.Reshape(builder.apply(op, inputs).shape(), List.of()));
          default -> builder.apply(op, inputs);
        });
  }

  /// The values of the constant nodes that the rest of the graph reads, by node index.
  static Map<Integer, HostTensor> evaluateConstants(
      Graph graph, Map<String, HostTensor> variables, Engine engine) {
    BitSet inputDependentNodes = graph.findDownstreamNodes(Op.Input.class::isInstance);
    Map<String, Integer> constantOutputs = new LinkedHashMap<>();
    graph
        .findBoundaryNodes(inputDependentNodes)
        .forEach(index -> constantOutputs.put(index.toString(), index));
    Map<Integer, HostTensor> values = new HashMap<>();
    if (!constantOutputs.isEmpty()) {
      try (EngineSession session = engine.open(Precision.FP32)) {
        variables.forEach(session::writeVariable);
        Graph constantGraph =
            new Graph(graph.nodes(), constantOutputs).selectOutputs(constantOutputs.keySet());
        try (CompiledGraph.GraphOutputs outputs =
            session.compileGraph(constantGraph, EngineSession.ExecutionMode.INFER).run(Map.of())) {
          constantOutputs.forEach(
              (name, nodeIndex) -> values.put(nodeIndex, outputs.readOutput(name)));
        }
      }
    }
    return values;
  }

  private static Op createRangeConstant(Tensor x, int axis) {
    int length = x.shape().get(axis);
    return new Op.Constant(
        List.of(length), IntStream.range(0, length).asDoubleStream().boxed().toList());
  }
}
