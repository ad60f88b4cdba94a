package org.lotuspick.model;

import static org.lotuspick.api.graph.ShapeInference.countElements;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;

/// The parameter count and FLOPs of a network or of one of its stages, at inference.
///
/// @param parameterCount trainable parameters, with batch norm folded into the convolutions
/// @param gflops billions of multiplications and additions in convolutions and matrix products
public record ModelComplexity(long parameterCount, double gflops) {
  /// Computes the total for one square image of `imageSize` pixels.
  public static ModelComplexity of(Graph graph, int imageSize) {
    return computeByStage(graph, imageSize, _ -> "").values().stream()
        .reduce(new ModelComplexity(0, 0), ModelComplexity::plus);
  }

  /// Computes the complexity of each stage, in network order.
  ///
  /// @param parameterToStage maps a parameter name to the name of its stage
  public static Map<String, ModelComplexity> computeByStage(
      Graph fullGraph, int imageSize, UnaryOperator<String> parameterToStage) {
    Graph graph =
        fullGraph.selectOutputs(
            fullGraph.outputs().keySet().stream()
                .filter(name -> !name.startsWith(InferenceIoNames.AUXILIARY_PREFIX))
                .toList());
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, imageSize);
    Map<String, ModelComplexity> complexityByStage = new LinkedHashMap<>();
    // An op follows its parameters, so it belongs to the stage of the latest one.
    String stageName = "";
    for (int i = 0; i < shapes.size(); i++) {
      Graph.Node node = graph.nodes().get(i);
      if (node.op() instanceof Op.Variable variable) {
        stageName = parameterToStage.apply(variable.name());
      }
      long parameterCount = countParameters(graph, node, shapes.get(i));
      double gflops = 2e-9 * countMultiplications(graph, shapes, i);
      if (parameterCount != 0 || gflops != 0) {
        complexityByStage.merge(
            stageName, new ModelComplexity(parameterCount, gflops), ModelComplexity::plus);
      }
    }
    return complexityByStage;
  }

  private ModelComplexity plus(ModelComplexity other) {
    return new ModelComplexity(parameterCount + other.parameterCount, gflops + other.gflops);
  }

  private static long countParameters(Graph graph, Graph.Node node, List<Integer> shape) {
    if (node.op() instanceof Op.BatchNorm) {
      Graph.Node inputNode = graph.nodes().get(node.inputs().getFirst());
      // Scale and shift are folded into the convolution, which gains a bias if it has none.
      return inputNode.op() instanceof Op.Conv
          ? (inputNode.inputs().size() > 2 ? -2L : -1L) * shape.get(1)
          : 0;
    }
    return node.op() instanceof Op.Variable variable && variable.requiresGradient()
        ? countElements(shape)
        : 0;
  }

  /// The multiplication count of the node at `nodeIndex`, given the `shapes` of all nodes.
  public static long countMultiplications(Graph graph, List<List<Integer>> shapes, int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    List<Integer> outputShape = shapes.get(nodeIndex);
    // Ops on a dynamic number of candidates belong to decoding, and are not counted.
    if (outputShape.contains(ShapeInference.DYNAMIC)) {
      return 0;
    }
    List<List<Integer>> inputShapes = node.inputs().stream().map(shapes::get).toList();
    return switch (node.op()) {
      case Op.Conv _ ->
          countElements(outputShape) * countElements(inputShapes.get(1).subList(1, 4));
      case Op.TransposedConv _ ->
          countElements(inputShapes.get(0)) * countElements(inputShapes.get(1).subList(1, 4));
      case Op.MatMul _ -> countElements(outputShape) * inputShapes.get(0).getLast();
      default -> 0;
    };
  }
}
