package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.onednn.internal.LoweredValue.MaterializedValue;

/// A graph that is compiled for one set of input signatures.
final class ExecutionPlan {
  private final ConstantFoldedGraph foldedGraph;
  private final ExecutionPlanBuilder planBuilder;
  private final List<List<Integer>> shapes;
  private final Map<String, StridedView> inputViews;

  /// The values of the nodes that outputs and dynamic-shape nodes read.
  private final Map<Integer, MaterializedValue> retainedNodeValues;

  private final long arenaBytes;

  ExecutionPlan(
      ExecutionContext context,
      ConstantFoldedGraph foldedGraph,
      PackedWeightCache weightCache,
      Map<String, InputSignature> signatures) {
    this.foldedGraph = foldedGraph;
    Map<String, List<Integer>> inputShapes = new HashMap<>();
    signatures.forEach((name, signature) -> inputShapes.put(name, signature.shape()));
    shapes = foldedGraph.graph().inferShapes(inputShapes);
    planBuilder = new ExecutionPlanBuilder(context.library());
    try {
      GraphLowering lowering =
          new GraphLowering(context, foldedGraph, shapes, planBuilder, weightCache, signatures);
      retainedNodeValues = lowering.lowerGraph();
      inputViews = lowering.getInputViews();
    } catch (RuntimeException e) {
      planBuilder.close();
      throw e;
    }
    arenaBytes = planBuilder.assignOffsets();
  }

  long getArenaBytes() {
    return arenaBytes;
  }

  /// Returns the outputs, which may be views of `arena`.
  Map<String, MaterializedValue> run(
      MemorySegment arena, Map<String, ? extends InputValue> inputValues) {
    planBuilder.bindArena(arena);
    inputViews.forEach(
        (name, view) -> InputSignature.bindInput(requireNonNull(inputValues.get(name)), view));
    planBuilder.run();

    Map<Integer, MaterializedValue> values = new HashMap<>(retainedNodeValues);
    foldedGraph.dynamicShapeNodes().stream()
        .forEach(index ->
            values.put(index, new LoweredValue.ConstantValue(evaluateDynamicNode(index, values))));
    Map<String, MaterializedValue> outputs = new HashMap<>();
    Graph graph = foldedGraph.graph();
    graph.outputs().forEach((name, index) -> outputs.put(name, requireNonNull(values.get(index))));
    return outputs;
  }

  void close() {
    planBuilder.close();
  }

  private HostTensor evaluateDynamicNode(int index, Map<Integer, MaterializedValue> values) {
    Graph.Node node = foldedGraph.graph().nodes().get(index);
    List<MaterializedValue> operands =
        ConstantFoldedGraph.getDataInputs(node).stream()
            .map(input -> requireNonNull(values.get(input)))
            .toList();
    List<List<Integer>> inputShapes =
        node.inputs().stream()
            .map(input -> values.containsKey(input) ? values.get(input).shape() : shapes.get(input))
            .toList();
    // Gathers a few candidates directly, to avoid copying the whole feature map.
    if (node.op() instanceof Op.Take(int axis)
        && operands.getFirst() instanceof StridedView featureMap
        && featureMap.isRowMajorF32()) {
      HostTensor rows =
          HostTensor.createZeros(ReferenceInterpreter.inferShape(node.op(), inputShapes));
      featureMap.takeSlices(axis, operands.get(1).read(), MemorySegment.ofArray(rows.values()));
      return rows;
    }
    return ReferenceInterpreter.evaluateOp(
        node.op(), inputShapes, operands.stream().map(MaterializedValue::read).toList());
  }
}
