package org.lotuspick.torch.internal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;

/// Replaces the disjoint slices of a vector variable with one split. A split's backward pass is one
/// concatenation, whereas each slice's backward pass fills a gradient as large as the variable.
///
/// @param statements the split statements
/// @param expressions the replacement of each slice, by node index
record SplitRewrites(List<String> statements, Map<Integer, String> expressions) {
  static SplitRewrites find(Graph graph) {
    SplitRewrites splits = new SplitRewrites(new ArrayList<>(), new HashMap<>());
    for (int nodeIndex = 0; nodeIndex < graph.nodes().size(); nodeIndex++) {
      if (graph.nodes().get(nodeIndex).op() instanceof Op.Variable variable
          && variable.shape().size() == 1) {
        splits.addSplit(graph, nodeIndex, variable.shape().getFirst());
      }
    }
    return splits;
  }

  private void addSplit(Graph graph, int variableIndex, int length) {
    List<Integer> sliceIndices =
        IntStream.range(variableIndex, graph.nodes().size())
            .filter(nodeIndex -> graph.nodes().get(nodeIndex).op() instanceof Op.Slice)
            .filter(nodeIndex -> graph.nodes().get(nodeIndex).inputs().getFirst() == variableIndex)
            .boxed()
            .sorted(Comparator.comparingInt(nodeIndex -> getSlice(graph, nodeIndex).from()))
            .toList();
    String splitName = "split" + variableIndex;
    List<Integer> sizes = new ArrayList<>();
    int endOffset = 0;
    for (int nodeIndex : sliceIndices) {
      Op.Slice slice = getSlice(graph, nodeIndex);
      if (slice.from() > endOffset) {
        sizes.add(slice.from() - endOffset);
      }
      if (slice.from() >= endOffset) {
        expressions.put(nodeIndex, "%s[%d]".formatted(splitName, sizes.size()));
        sizes.add(slice.to() - slice.from());
        endOffset = slice.to();
      }
    }
    if (endOffset > 0) {
      sizes.add(length - endOffset);
      String variable = TorchScriptGenerator.getVariableName(variableIndex);
      statements.add(
          splitName + " = " + TorchScriptOps.emitCall("split_with_sizes", variable, sizes));
    }
  }

  private static Op.Slice getSlice(Graph graph, int nodeIndex) {
    return (Op.Slice) graph.nodes().get(nodeIndex).op();
  }
}
