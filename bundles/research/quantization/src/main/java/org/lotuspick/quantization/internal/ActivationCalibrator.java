package org.lotuspick.quantization.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.Progress;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Image;
import org.lotuspick.evaluation.Evaluator;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;

/// Runs a network on sample images to find each group's activation range and quantization noise.
record ActivationCalibrator(
    Supplier<EngineSession> sessionFactory,
    Model model,
    List<Image> inputImages,
    Progress progress) {
  /// The fraction of the images whose activations a range must cover completely. Rare outliers are
  /// clipped, since covering them would increase the scale for all values.
  private static final double COVERAGE_QUANTILE = 0.9;

  private static final int NOISE_IMAGE_COUNT = 2;

  /// Returns the quantization parameters of each group, in the order of `groups`.
  SequencedMap<QuantizationGroup, Op.Quantize> calibrateGroups(List<QuantizationGroup> groups) {
    Set<Integer> sourceNodes =
        groups.stream().flatMap(group -> group.sourceNodes().stream()).collect(Collectors.toSet());
    Graph graph = model.graph();
    Graph rangeGraph =
        graph.rewriteNodes((builder, index, op, inputs) -> {
          Tensor x = builder.apply(op, inputs);
          if (sourceNodes.contains(index)) {
            builder.addOutput("above " + index, reduceMax(x));
            builder.addOutput("below " + index, reduceMax(x.negated()));
          }
          return x;
        });
    Set<String> rangeNames = new LinkedHashSet<>(rangeGraph.outputs().keySet());
    rangeNames.removeAll(graph.outputs().keySet());
    List<Map<String, float[]>> observedRanges =
        runGraph(rangeGraph.selectOutputs(rangeNames), inputImages, "Calibrating");
    SequencedMap<QuantizationGroup, Op.Quantize> quantizeOps = new LinkedHashMap<>();
    for (QuantizationGroup group : groups) {
      boolean isImage =
          group.sourceNodes().stream()
              .allMatch(index -> graph.nodes().get(index).op() instanceof Op.Input);
      double positiveRange = isImage ? 1 : computeRangeQuantile(observedRanges, group, "above ");
      double negativeRange = computeRangeQuantile(observedRanges, group, "below ");
      double scale = Math.max(positiveRange + negativeRange, 1e-6) / 255;
      quantizeOps.put(group, new Op.Quantize(scale, (int) Math.round(negativeRange / scale)));
    }
    return quantizeOps;
  }

  /// For each group, the error of the network's last feature maps if only that group is quantized,
  /// as squared error over variance.
  Map<QuantizationGroup, Double> measureNoise(Map<QuantizationGroup, Op.Quantize> quantizeOps) {
    List<Image> sampleImages = Evaluator.sampleEvenly(inputImages, NOISE_IMAGE_COUNT);
    Graph graph = model.graph();
    List<String> featureMapNames = InferenceIoNames.listFeatureMapNames(graph);
    List<String> rawOutputNames =
        featureMapNames.stream()
            .filter(name -> name.startsWith(InferenceIoNames.RAW_PREFIX))
            .toList();
    BitSet nodesBeforeRawOutputs = InferenceIoNames.findAncestors(graph, rawOutputNames);
    List<Map<String, float[]>> referenceOutputs =
        runGraph(graph.selectOutputs(featureMapNames), sampleImages, null);
    Map<QuantizationGroup, Double> noiseByGroup = new HashMap<>();
    quantizeOps.forEach((group, quantizeOp) -> {
      // Prototypes are slow to compute, so they are compared only if no raw output is affected.
      List<String> comparedOutputNames =
          group.sourceNodes().stream().anyMatch(nodesBeforeRawOutputs::get)
              ? rawOutputNames
              : featureMapNames;
      Graph quantizedGraph = insertQuantizeOps(graph, Map.of(group, quantizeOp));
      List<Map<String, float[]>> quantizedOutputs =
          runGraph(quantizedGraph.selectOutputs(comparedOutputNames), sampleImages, null);
      double errorSum = 0;
      for (int i = 0; i < sampleImages.size(); i++) {
        for (String outputName : comparedOutputNames) {
          errorSum +=
              computeRelativeError(
                  requireNonNull(referenceOutputs.get(i).get(outputName)),
                  requireNonNull(quantizedOutputs.get(i).get(outputName)));
        }
      }
      noiseByGroup.put(group, errorSum);
      progress.advance("Finding sensitive layers", noiseByGroup.size(), quantizeOps.size(), "");
    });
    return noiseByGroup;
  }

  /// Returns `graph` with a `Quantize` op after each source node of the groups in `quantizeOps`.
  static Graph insertQuantizeOps(Graph graph, Map<QuantizationGroup, Op.Quantize> quantizeOps) {
    Map<Integer, Op.Quantize> quantizeOpByNode = new HashMap<>();
    quantizeOps.forEach((group, quantizeOp) ->
        group.sourceNodes().forEach(source -> quantizeOpByNode.put(source, quantizeOp)));
    return graph.rewriteNodes((builder, index, op, inputs) -> {
      Tensor x = builder.apply(op, inputs);
      return quantizeOpByNode.containsKey(index) ? x.apply(quantizeOpByNode.get(index)) : x;
    });
  }

  private List<Map<String, float[]>> runGraph(
      Graph graph, List<Image> images, @Nullable String task) {
    List<Map<String, float[]>> outputsPerImage = new ArrayList<>();
    try (EngineSession session = sessionFactory.get()) {
      model.weights().forEach(session::writeVariable);
      CompiledGraph compiledGraph = session.compileGraph(graph, EngineSession.ExecutionMode.INFER);
      for (Image image : images) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException("interrupted");
        }
        try (CompiledGraph.GraphOutputs outputs =
            compiledGraph.run(
                Map.of(InferenceIoNames.IMAGE, new InputValue.ImageBatch(List.of(image))))) {
          outputsPerImage.add(
              graph.outputs().keySet().stream()
                  .collect(
                      Collectors.toMap(name -> name, name -> outputs.readOutput(name).values())));
        }
        if (task != null) {
          progress.advance(task, outputsPerImage.size(), images.size(), "");
        }
      }
    }
    return outputsPerImage;
  }

  /// The magnitude of a group's positive or negative extreme, at [#COVERAGE_QUANTILE] over the
  /// images.
  private static double computeRangeQuantile(
      List<Map<String, float[]>> observedRanges, QuantizationGroup group, String outputPrefix) {
    double[] sortedMagnitudes =
        observedRanges.stream()
            .mapToDouble(imageRanges ->
                group.sourceNodes().stream()
                    .mapToDouble(index -> requireNonNull(imageRanges.get(outputPrefix + index))[0])
                    .reduce(0, Math::max))
            .sorted()
            .toArray();
    return sortedMagnitudes[(int) Math.ceil(COVERAGE_QUANTILE * sortedMagnitudes.length) - 1];
  }

  private static Tensor reduceMax(Tensor x) {
    return x.max(IntStream.range(2, x.shape().size()).toArray()).max(1);
  }

  private static double computeRelativeError(float[] referenceOutputs, float[] quantizedOutputs) {
    double sum = 0;
    double squareSum = 0;
    double squaredErrorSum = 0;
    for (int i = 0; i < referenceOutputs.length; i++) {
      sum += referenceOutputs[i];
      squareSum += referenceOutputs[i] * referenceOutputs[i];
      float error = referenceOutputs[i] - quantizedOutputs[i];
      squaredErrorSum += error * error;
    }
    return squaredErrorSum / Math.max(squareSum - sum * sum / referenceOutputs.length, 1e-12);
  }
}
