package org.lotuspick.prediction.internal;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.InferencePhase;
import org.lotuspick.prediction.internal.MaskDecoder.ScoredMask;

/// Runs a model in an engine session.
final class NetworkDetector implements Detector {
  private final Model.ModelMetadata metadata;
  private final EngineSession session;
  private final DetectorSettings settings;
  private final Consumer<InferencePhase> phaseListener;
  private final HostTensor threshold;
  private final @Nullable InputSize fixedSize;

  /// Null for an external model, which runs on one image at a time.
  private final @Nullable Graph candidateGraph;

  private final CompiledGraph network;
  private final boolean usesMaskBounds;
  private final @Nullable MaskDecoder maskDecoder;

  /// Compiled lazily, on the first batch.
  private @Nullable BatchedNetwork batchedNetwork;

  NetworkDetector(
      Model model,
      EngineSession session,
      DetectorSettings settings,
      Consumer<InferencePhase> phaseListener) {
    this.phaseListener = phaseListener;
    this.metadata = model.metadata();
    this.session = session;
    // No IoU exceeds 1, so that threshold suppresses nothing.
    this.settings =
        model.graph().outputs().containsKey(InferenceIoNames.NMS_FREE)
            ? settings.withIouThreshold(1)
            : settings;
    threshold = HostTensor.ofScalar(settings.confidenceThreshold());
    fixedSize = null;
    usesMaskBounds = InferenceIoNames.getMinBoxSize(model.graph()) > 0;
    model.weights().forEach(session::writeVariable);
    Graph optimizedGraph = GraphOptimizer.optimizeForInference(model.selectPredictionGraph());
    if (model.hasMasks()) {
      PrototypeBranch branch = PrototypeBranch.of(optimizedGraph);
      candidateGraph = branch.trunkGraph();
      maskDecoder =
          new MaskDecoder(
              new SparsePrototypeSource(branch.layers(), compileGraph(branch.patchGraph())),
              metadata.usesExpectedIou());
    } else {
      candidateGraph = optimizedGraph;
      maskDecoder = null;
    }
    network = compileGraph(candidateGraph);
  }

  NetworkDetector(
      ExternalModel model,
      EngineSession session,
      DetectorSettings settings,
      Consumer<InferencePhase> phaseListener) {
    this.phaseListener = phaseListener;
    this.metadata = model.metadata();
    this.session = session;
    // No IoU exceeds 1, so nothing is suppressed.
    this.settings = model.isNmsFree() ? settings.withIouThreshold(1) : settings;
    threshold = HostTensor.ofScalar(settings.confidenceThreshold());
    fixedSize = model.fixedSize();
    if (fixedSize != null && settings.imageSize() != 0 && settings.imageSize() != metadata.size()) {
      throw new BadInputException(
          "%s: the input size is fixed at %dx%d, so size cannot be %d; export the model with that size, or with a dynamic one"
              .formatted(
                  model.file(), fixedSize.width(), fixedSize.height(), settings.imageSize()));
    }
    usesMaskBounds = model.usesMaskBounds();
    candidateGraph = null;
    maskDecoder =
        model.hasMasks()
            ? new MaskDecoder(new DensePrototypeSource(), metadata.usesExpectedIou())
            : null;
    network = ((ExternalModel.Compiler) session).compileModel(model);
  }

  @Override
  public List<String> classNames() {
    return metadata.classes();
  }

  @Override
  public boolean hasMasks() {
    return maskDecoder != null;
  }

  @Override
  public int getPreferredBatchSize() {
    return session.getPreferredBatchSize();
  }

  @Override
  public List<Instance> detect(Image image) {
    Letterbox letterbox = computeLetterbox(image);
    Image inputImage = letterbox.apply(image);
    phaseListener.accept(InferencePhase.LETTERBOX);
    InputValue batch = new InputValue.ImageBatch(List.of(inputImage));
    Map<String, InputValue> inputs =
        Map.of(InferenceIoNames.IMAGE, batch, InferenceIoNames.THRESHOLD, threshold);
    try (CompiledGraph.GraphOutputs outputs = network.run(inputs)) {
      phaseListener.accept(InferencePhase.NETWORK);
      return readInstances(outputs, inputImage, letterbox).get();
    }
  }

  /// Images with the same letterboxed size run as one batch; their masks are decoded in parallel.
  @Override
  public List<List<Instance>> detectBatch(List<Image> images) {
    if (images.size() == 1
        || candidateGraph == null
        || (batchedNetwork == null && !BatchedNetwork.supportsGraph(candidateGraph))) {
      return Detector.super.detectBatch(images);
    }
    if (batchedNetwork == null) {
      batchedNetwork = BatchedNetwork.compile(candidateGraph, session);
    }
    List<Image> inputImages =
        images.parallelStream().map(image -> computeLetterbox(image).apply(image)).toList();
    Map<List<Integer>, List<Integer>> indicesBySize =
        IntStream.range(0, images.size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    i -> List.of(inputImages.get(i).width(), inputImages.get(i).height())));
    Map<Integer, Supplier<List<Instance>>> instanceSuppliers = new TreeMap<>();

    for (List<Integer> indices : indicesBySize.values()) {
      try (CompiledGraph.GraphOutputs features =
          batchedNetwork.runConvolutions(indices.stream().map(inputImages::get).toList())) {
        for (int batchIndex = 0; batchIndex < indices.size(); batchIndex++) {
          int index = indices.get(batchIndex);
          Letterbox letterbox = computeLetterbox(images.get(index));
          try (var outputs = batchedNetwork.decodeImage(features, batchIndex, threshold)) {
            instanceSuppliers.put(index, readInstances(outputs, inputImages.get(index), letterbox));
          }
        }
      }
    }
    return List.copyOf(instanceSuppliers.values()).parallelStream().map(Supplier::get).toList();
  }

  /// Does all work that needs the engine. The returned supplier does the rest, on any thread.
  private Supplier<List<Instance>> readInstances(
      CompiledGraph.GraphOutputs outputs, Image inputImage, Letterbox letterbox) {
    List<Candidate> detections =
        NonMaxSuppression.selectDetections(
            outputs.readOutput(InferenceIoNames.BOXES),
            outputs.readOutput(InferenceIoNames.SCORES),
            settings);
    // Drops boxes that lie entirely in the letterbox padding.
    detections.removeIf(candidate -> !(letterbox.toSource(candidate.box()).area() > 0));
    phaseListener.accept(InferencePhase.SUPPRESSION);
    if (maskDecoder == null) {
      return () ->
          detections.stream().map(detection -> createInstance(detection, null, letterbox)).toList();
    }
    IntFunction<ScoredMask> maskByIndex =
        maskDecoder.readPrototypes(detections, outputs, inputImage, letterbox);
    phaseListener.accept(InferencePhase.PROTOTYPES);
    return () -> {
      List<Instance> instances =
          IntStream.range(0, detections.size())
              .mapToObj(i -> createInstance(detections.get(i), maskByIndex.apply(i), letterbox))
              .filter(instance -> instance.score() > settings.confidenceThreshold())
              .sorted(Comparator.comparingDouble(Instance::score).reversed())
              .toList();
      phaseListener.accept(InferencePhase.MASKS);
      return instances;
    };
  }

  @Override
  public void close() {
    session.close();
  }

  private Letterbox computeLetterbox(Image image) {
    if (fixedSize != null) {
      return Letterbox.of(image.width(), image.height(), fixedSize.width(), fixedSize.height());
    }
    int imageSize = settings.imageSize() == 0 ? metadata.size() : settings.imageSize();
    return Letterbox.fitToStride(image, imageSize, metadata.stride());
  }

  private Instance createInstance(
      Candidate detection, @Nullable ScoredMask scoredMask, Letterbox letterbox) {
    String className = metadata.classes().get(detection.classIndex());
    Box box = letterbox.toSource(detection.box());
    if (scoredMask == null) {
      return new Instance(className, detection.score(), box, null);
    }
    Mask mask = scoredMask.mask();
    box = usesMaskBounds && !mask.isEmpty() ? mask.computeBounds() : box;
    return new Instance(className, scoredMask.score(), box, mask);
  }

  private CompiledGraph compileGraph(Graph graph) {
    return session.compileGraph(graph, EngineSession.ExecutionMode.INFER);
  }
}
