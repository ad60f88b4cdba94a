package org.lotuspick.torch.internal;

import static org.lotuspick.torch.internal.TorchScriptGenerator.getVariableName;
import static org.lotuspick.torch.internal.TorchScriptOps.emitCall;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.EngineSession.ExecutionMode;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// A graph as two scripts. The setup script runs once and computes the run-invariant nodes:
/// constants, which then stay on the device, and for inference the folded weights.
///
/// @param setupArguments the variables that the setup script reads
/// @param mainArguments inputs and variables; the setup script's results follow them
/// @param outputNames the names of the main script's results
record ScriptedGraph(
    List<String> setupStatements,
    List<Op> setupArguments,
    List<String> mainStatements,
    List<Op> mainArguments,
    List<String> outputNames) {

  static ScriptedGraph generate(Graph graph, ExecutionConfig config, ExecutionMode mode) {
    TorchScriptGenerator generator =
        new TorchScriptGenerator(graph, config.adaptToGraph(graph), mode);
    BitSet varyingNodes =
        graph.findDownstreamNodes(
            op -> op instanceof Op.Input || (mode != ExecutionMode.INFER && isSource(op)));
    BitSet constantNodes = new BitSet();
    constantNodes.set(0, graph.nodes().size());
    constantNodes.andNot(varyingNodes);
    List<Integer> precomputedIndices = graph.findBoundaryNodes(varyingNodes);

    List<Integer> setupSourceIndices = selectSources(graph, constantNodes);
    List<String> setupStatements = generator.generateStatements(setupSourceIndices, constantNodes);
    setupStatements.add(
        generateReturn(
            "clone", precomputedIndices.stream().map(generator::generatePreparedOperand)));

    List<Integer> sourceIndices = selectSources(graph, varyingNodes);
    List<String> mainStatements =
        generator.generateOptimizedStatements(
            Stream.concat(sourceIndices.stream(), precomputedIndices.stream()).toList(),
            varyingNodes);
    UnaryOperator<String> outputVariable = name -> getVariableName(graph.getOutputIndex(name));
    List<String> outputNames = new ArrayList<>(graph.outputs().keySet());
    if (mode == ExecutionMode.TRAIN) {
      mainStatements.add(emitCall("backward", outputVariable.apply(EngineSession.LOSS)));
    }
    if (mode != ExecutionMode.INFER) {
      mainStatements.addAll(generateAssignments(graph));
      graph.listVariables().forEach(variable -> outputNames.remove(variable.name()));
    }
    mainStatements.add(generateReturn("detach", outputNames.stream().map(outputVariable)));
    return new ScriptedGraph(
        setupStatements,
        getOps(graph, setupSourceIndices),
        mainStatements,
        getOps(graph, sourceIndices),
        outputNames);
  }

  /// Returns `operator` of each value, and the dummy argument, as the list must not be empty.
  private static String generateReturn(String operator, Stream<String> values) {
    Stream<String> results = values.map(value -> emitCall(operator, value));
    return "return " + Stream.concat(results, Stream.of("a[0]")).toList();
  }

  /// One tensor at a time: in-place operations on a list that a script builds are silently dropped.
  private static List<String> generateAssignments(Graph graph) {
    List<String> storeStatements = new ArrayList<>();
    List<String> zeroGradientStatements = new ArrayList<>();
    for (int index = 0; index < graph.nodes().size(); index++) {
      Op op = graph.nodes().get(index).op();
      if (op instanceof Op.Variable variable && graph.outputs().containsKey(variable.name())) {
        String value = getVariableName(graph.getOutputIndex(variable.name()));
        storeStatements.add(emitCall("copy_", getVariableName(index), value));
      } else if (op instanceof Op.Gradient) {
        zeroGradientStatements.add(emitCall("zero_", getVariableName(index)));
      }
    }
    storeStatements.addAll(zeroGradientStatements);
    return storeStatements;
  }

  private static List<Integer> selectSources(Graph graph, BitSet nodes) {
    return nodes.stream().filter(index -> isSource(graph.nodes().get(index).op())).boxed().toList();
  }

  private static boolean isSource(Op op) {
    return op instanceof Op.Input || op instanceof Op.Variable;
  }

  private static List<Op> getOps(Graph graph, List<Integer> indices) {
    return indices.stream().map(index -> graph.nodes().get(index).op()).toList();
  }
}
