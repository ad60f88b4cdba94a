package org.lotuspick.prediction.internal;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Image;
import org.lotuspick.model.InferenceIoNames;

/// A model's graph, split after its last convolutions. A head decodes one image at a time, but all
/// preceding nodes can run on a batch.
///
/// @param featureNames the feature maps at the boundary of the two subgraphs
record BatchedNetwork(
    CompiledGraph convolutionGraph, CompiledGraph decodingGraph, List<String> featureNames) {
  private static final String IMAGE_INDEX = "image-index";
  private static final String FEATURE_PREFIX = "batch/";
  private static final int PROBE_BATCH_SIZE = 7;

  /// Whether every convolution precedes decoding, and so receives the whole batch.
  static boolean supportsGraph(Graph graph) {
    BitSet decodingNodes =
        graph.findDownstreamNodes(op ->
            op instanceof Op.Nonzero
                || (op instanceof Op.Input input && !input.name().equals(InferenceIoNames.IMAGE)));
    if (findConvolutionNodes(graph).intersects(decodingNodes)) {
      return false;
    }
    List<Integer> imageShape =
        List.of(PROBE_BATCH_SIZE, 3, ShapeInference.DYNAMIC, ShapeInference.DYNAMIC);
    List<List<Integer>> shapes = graph.inferShapes(Map.of(InferenceIoNames.IMAGE, imageShape));
    return findBoundaryNodes(graph).stream()
        .map(shapes::get)
        .allMatch(shape -> !shape.isEmpty() && shape.getFirst() == PROBE_BATCH_SIZE);
  }

  static BatchedNetwork compile(Graph graph, EngineSession session) {
    List<Integer> boundaryNodes = findBoundaryNodes(graph);
    List<String> names = boundaryNodes.stream().map(index -> FEATURE_PREFIX + index).toList();
    Map<String, Integer> features = new HashMap<>();
    boundaryNodes.forEach(index -> features.put(FEATURE_PREFIX + index, index));
    List<List<Integer>> shapes = graph.inferShapes(Map.of());
    Graph decodingSubgraph =
        graph.rewriteNodes((builder, index, op, inputs) -> {
          if (!boundaryNodes.contains(index)) {
            return builder.apply(op, inputs);
          }
          Tensor batch = builder.apply(new Op.Input(FEATURE_PREFIX + index, shapes.get(index)));
          return batch.take(0, builder.addInput(IMAGE_INDEX, 1));
        });
    return new BatchedNetwork(
        session.compileGraph(
            new Graph(graph.nodes(), features).selectOutputs(names),
            EngineSession.ExecutionMode.INFER),
        session.compileGraph(decodingSubgraph, EngineSession.ExecutionMode.INFER),
        names);
  }

  /// Runs images of equal size up to the boundary.
  CompiledGraph.GraphOutputs runConvolutions(List<Image> images) {
    return convolutionGraph.run(Map.of(InferenceIoNames.IMAGE, new InputValue.ImageBatch(images)));
  }

  /// The whole graph's outputs for one image of the batch.
  CompiledGraph.GraphOutputs decodeImage(
      CompiledGraph.GraphOutputs features, int imageIndex, HostTensor threshold) {
    Map<String, InputValue> inputs = new HashMap<>();
    featureNames.forEach(name -> inputs.put(name, features.getDeviceTensor(name)));
    inputs.put(IMAGE_INDEX, new HostTensor(List.of(1), new float[] {imageIndex}));
    inputs.put(InferenceIoNames.THRESHOLD, threshold);
    return decodingGraph.run(inputs);
  }

  /// The convolutions and their ancestors that depend on an input.
  private static BitSet findConvolutionNodes(Graph graph) {
    IntPredicate isConvolution =
        index -> {
          Op op = graph.nodes().get(index).op();
          return op instanceof Op.Conv || op instanceof Op.TransposedConv;
        };
    BitSet nodes =
        graph.findUpstreamNodes(
            IntStream.range(0, graph.nodes().size()).filter(isConvolution).boxed().toList());
    nodes.and(graph.findDownstreamNodes(Op.Input.class::isInstance));
    return nodes;
  }

  private static List<Integer> findBoundaryNodes(Graph graph) {
    BitSet otherNodes = findConvolutionNodes(graph);
    otherNodes.flip(0, graph.nodes().size());
    return graph.findBoundaryNodes(otherNodes).stream().sorted().toList();
  }
}
