package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.onnxruntime.OrtException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.camera.Frame;
import org.lotuspick.api.camera.FrameStream;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.part.Options;
import org.lotuspick.api.part.Part;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Point;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.imaging.ImageCodec;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.imaging.Warps;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.onednn.internal.OneDnnEngine;
import org.lotuspick.onnxexport.OnnxExporter;
import org.lotuspick.onnxexport.internal.DefaultOnnxExporter;
import org.lotuspick.onnxruntime.internal.OnnxRuntimeEngine;
import org.lotuspick.pond.internal.PondSource;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;

/// Every op and every bundled recipe gives the same outputs on each engine and, after export, in
/// ONNX Runtime.
class EngineEquivalenceTest {
  /// Relative to an output's maximum absolute value.
  private static final double RELATIVE_TOLERANCE = 1e-4;

  private static final OnnxExporter TORCH_EXPORTER = new DefaultOnnxExporter(ModelFixtures.ENGINE);

  /// Folds batch norms in a fraction of the time that libtorch needs to compile a script for it.
  private static final OnnxExporter ONEDNN_EXPORTER = new DefaultOnnxExporter(new OneDnnEngine());

  private static final List<Engine> OTHER_ENGINES =
      List.of(new OneDnnEngine(), new OnnxRuntimeEngine());
  private static final List<String> OUTPUT_NAMES =
      List.of(
          InferenceIoNames.BOXES,
          InferenceIoNames.SCORES,
          InferenceIoNames.COEFFICIENTS,
          InferenceIoNames.PROTOTYPES);

  @ParameterizedTest
  @CsvSource({"1, 7, 5", "2, 9, 13"})
  void matchesAcrossEnginesForEveryOp(int batchSize, int height, int width) throws OrtException {
    Graph graph = buildGraphWithEveryOp();
    Map<String, HostTensor> weights = new HashMap<>();
    for (Op.Variable variable : graph.listVariables()) {
      weights.put(
          variable.name(),
          GraphTestRunner.createRandomTensor(
              weights.size(), variable.shape().toArray(Integer[]::new)));
    }
    Map<String, HostTensor> inputs =
        Map.of("x", GraphTestRunner.createRandomTensor(99, batchSize, 6, height, width));
    Map<String, HostTensor> expected =
        ModelFixtures.GRAPH_RUNNER.runInference(graph, weights, inputs);

    for (Engine engine : OTHER_ENGINES) {
      assertOutputsMatch(
          new GraphTestRunner(engine).runInference(graph, weights, inputs), expected, engine);
    }
    assertOutputsMatch(
        new OnnxFile(TORCH_EXPORTER.exportGraph("ops", graph, weights, Map.of())).run(inputs),
        expected,
        "ONNX");
    Set<Class<?>> coveredOpTypes = new HashSet<>(Set.of(Op.Gradient.class));
    graph.nodes().forEach(node -> coveredOpTypes.add(node.op().getClass()));
    assertThat(coveredOpTypes).containsExactlyInAnyOrder(Op.class.getPermittedSubclasses());
  }

  private static Graph buildGraphWithEveryOp() {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor positiveInput =
        graphBuilder
            .addInput(
                "x", ShapeInference.DYNAMIC, 6, ShapeInference.DYNAMIC, ShapeInference.DYNAMIC)
            .plus(0.1);
    Tensor x = positiveInput.minus(0.6).times(9);
    Function<List<Integer>, Tensor> createWeight =
        shape -> graphBuilder.apply(new Op.Variable("w" + shape, shape, Op.Variable.Kind.WEIGHT));
    Tensor channelWeights = createWeight.apply(List.of(6));
    Tensor indices = positiveInput.slice(1, 0, 2).times(5).floor();
    Map<String, Tensor> results = new LinkedHashMap<>();
    for (Op.Unary.Fn function : Op.Unary.Fn.values()) {
      boolean needsPositive = function == Op.Unary.Fn.SQRT || function == Op.Unary.Fn.LOG;
      results.put(
          function.name(), (needsPositive ? positiveInput : x).apply(new Op.Unary(function)));
    }
    for (Op.Binary.Fn function : Op.Binary.Fn.values()) {
      results.put(
          function.name(),
          indices.plus(1).apply(new Op.Binary(function), indices.slice(1, 1, 2).plus(1)));
    }
    for (Op.Reduce.Fn function : Op.Reduce.Fn.values()) {
      results.put(function + " of pixels", x.apply(new Op.Reduce(function, List.of(2, 3))));
      results.put(function + " of channels", x.apply(new Op.Reduce(function, List.of(1))));
    }
    results.put("where", x.above(0).choose(x, x.mean(1)));
    results.put("softmax", x.softmax(1));
    results.put("log softmax", x.logSoftmax(3));
    results.put("shuffle", x.shuffleChannels(2));
    results.put("rows", x.permute(0, 2, 3, 1).flatten(1, 2));
    results.put("slice", x.slice(3, 1, 4));
    results.put("concat", Tensor.concat(1, x, indices));
    results.put("concat across", Tensor.concat(3, x, positiveInput));
    results.put("take", x.take(1, graphBuilder.addConstant(List.of(2, 2), 5, 0, 3, 3)));
    results.put("look up", channelWeights.take(0, indices));
    results.put("gather", x.gather(1, indices.slice(3, 0, 1)));
    results.put("scatter add", x.scatterAdd(1, indices, x.slice(1, 2, 4)));
    results.put("scatter max", x.scatterMax(1, indices, x.slice(1, 2, 4)));
    results.put("top", x.topK(1, 3));
    results.put("nonzero", x.flatten(0, 3).above(1).nonzero());
    results.put("range", x.range(3).over(x.size(2)));
    results.put("product", x.matMul(x.transposed()));
    results.put("projection", x.permute(0, 2, 3, 1).matMul(createWeight.apply(List.of(6, 5))));
    results.put(
        "conv",
        x.apply(new Op.Conv(2, 1, 1), createWeight.apply(List.of(6, 6, 3, 3)), channelWeights));
    results.put("grouped", x.apply(new Op.Conv(1, 0, 2), createWeight.apply(List.of(10, 3, 1, 1))));
    results.put(
        "depthwise", x.apply(new Op.Conv(1, 2, 6), createWeight.apply(List.of(6, 1, 5, 5))));
    results.put(
        "transposed",
        x.apply(
            new Op.TransposedConv(2, 1), createWeight.apply(List.of(6, 6, 4, 4)), channelWeights));
    results.put(
        "norm",
        x.apply(
            new Op.BatchNorm(0.01, 0.1),
            channelWeights,
            channelWeights.sqrt(),
            channelWeights.squared(),
            channelWeights.exp()));
    results.put("pool", x.minus(9).maxPool(5, 1));
    results.put("strided pool", x.maxPool(3, 2));
    results.put("upsample", x.upsample(3));
    results.put("quantize", x.apply(new Op.Quantize(1.0 / 32, 100)));
    results.forEach(graphBuilder::addOutput);
    return graphBuilder.build();
  }

  /// Recipes that differ only in scale or training share a graph, which is run once.
  static Collection<Named<Model>> createRecipeModels() throws IOException {
    try (Stream<Path> files = Files.list(TestDataPaths.getCheckoutDirectory().resolve("models"))) {
      return files
          .filter(file -> file.toString().endsWith(".yaml"))
          .map(ImageCodec::getFileStem)
          .sorted()
          .map(name -> Named.of(name, ModelFixtures.buildTinyModel(name).toModel()))
          .collect(
              Collectors.toMap(
                  model -> model.getPayload().graph(),
                  model -> model,
                  (firstValue, _) -> firstValue,
                  LinkedHashMap::new))
          .values();
    }
  }

  /// The input height and width are odd multiples of the stride. ONNX Runtime uses batch size 2.
  @ParameterizedTest
  @MethodSource("createRecipeModels")
  void matchesAcrossEnginesForEveryRecipe(Model initialModel) throws OrtException {
    Model model =
        new Model(initialModel.metadata(), initialModel.graph(), perturbWeights(initialModel));
    Graph graph =
        model
            .graph()
            .selectOutputs(
                OUTPUT_NAMES.stream().filter(model.graph().outputs()::containsKey).toList());
    HostTensor images = GraphTestRunner.createRandomTensor(1, 2, 3, 32, 96);
    Map<String, HostTensor> inputs =
        Map.of(
            InferenceIoNames.IMAGE,
            selectImage(images, 1, true),
            InferenceIoNames.THRESHOLD,
            HostTensor.ofScalar(-1));
    Map<String, HostTensor> expected =
        ModelFixtures.GRAPH_RUNNER.runInference(graph, model.weights(), inputs);

    for (Engine engine : OTHER_ENGINES) {
      assertOutputsMatch(
          new GraphTestRunner(engine)
              .runInference(GraphOptimizer.optimizeForInference(graph), model.weights(), inputs),
          expected,
          engine);
    }
    Map<String, HostTensor> batchOutputs =
        new OnnxFile(ONEDNN_EXPORTER.exportModel(model, null, OnnxExporter.Layout.LOTUS, false))
            .run(Map.of(InferenceIoNames.IMAGE, images));
    assertOutputsMatch(selectImage(batchOutputs, 1), expected, "ONNX");
    HostTensor scores = expected.get(InferenceIoNames.SCORES);
    assertThat(
            GraphTestRunner.computeMaxAbsDifference(
                selectImage(batchOutputs, 0).get(InferenceIoNames.SCORES), scores))
        .as("the other image's scores")
        .isGreaterThan(2 * RELATIVE_TOLERANCE * GraphTestRunner.computeMaxAbs(scores));
  }

  /// Returns weights for which no gate is the identity and the last layer depends on the input.
  private static Map<String, HostTensor> perturbWeights(Model initialModel) {
    Map<String, HostTensor> weights = GraphTestRunner.perturbValues(initialModel.weights(), 2);
    for (HostTensor tensor : weights.values()) {
      for (int i = 0; tensor.shape().size() == 4 && i < tensor.values().length; i++) {
        tensor.values()[i] *= 1.3f;
      }
    }
    return weights;
  }

  /// The image is cropped through a pod, to a size that needs padding.
  @Test
  void detectsSameInstancesAtImageBorderWithDefaultModel()
      throws OrtException, InterruptedException {
    Model model =
        ModelFile.readModel(TestDataPaths.getCheckoutDirectory().resolve("models/pond.lotus"));
    Image image = createImageWithPodAtBorder();

    List<Instance> expected = detectInstances(ModelFixtures.ENGINE, model, image);
    Box imageBounds = new Box(0, 0, image.width(), image.height());
    assertThat(expected)
        .anyMatch(actualInstance ->
            actualInstance.mask().dilate(1).computeBounds().union(imageBounds).area()
                > imageBounds.area());

    for (Engine engine : OTHER_ENGINES) {
      assertThat(detectInstances(engine, model, image))
          .zipSatisfy(
              expected,
              (actualInstance, expectedInstance) -> {
                assertThat(actualInstance.box().iou(expectedInstance.box())).isGreaterThan(0.999);
                assertThat(actualInstance.score())
                    .isCloseTo(expectedInstance.score(), within(1e-3));
                assertThat(actualInstance.mask().computeIou(expectedInstance.mask()))
                    .isGreaterThan(0.99);
              });
    }
    Letterbox letterbox = Letterbox.of(image.width(), image.height(), 224, 160);
    OnnxFile onnxFile =
        new OnnxFile(
            TORCH_EXPORTER.exportModel(
                model, new InputSize(224, 160), OnnxExporter.Layout.LOTUS, false));
    Map<String, HostTensor> outputs =
        onnxFile.run(Map.of(InferenceIoNames.IMAGE, toNchwTensor(letterbox.apply(image))));
    List<ExportedCandidate> candidates =
        IntStream.range(0, outputs.get(InferenceIoNames.BOXES).shape().get(1))
            .mapToObj(rowIndex -> new ExportedCandidate(outputs, rowIndex, 224))
            .toList();
    Model.ModelMetadata metadata = model.metadata();
    // Without its recipe and minimum box size, the model reports unrefined boxes and scores.
    Model unrefinedModel =
        new Model(
            new Model.ModelMetadata(
                metadata.name(), Map.of(), metadata.classes(), metadata.size(), metadata.stride()),
            model.selectPredictionGraph(),
            model.weights());
    assertThat(detectInstances(ModelFixtures.ENGINE, unrefinedModel, image))
        .isNotEmpty()
        .allSatisfy(expectedInstance ->
            assertThat(candidates)
                .anyMatch(candidate ->
                    Math.abs(
                                candidate.getScore(
                                        metadata.classes().indexOf(expectedInstance.className()))
                                    - expectedInstance.score())
                            < 1e-3
                        && letterbox.toSource(candidate.decodeBox()).iou(expectedInstance.box())
                            > 0.999));
    for (Instance expectedInstance : expected) {
      int classIndex = metadata.classes().indexOf(expectedInstance.className());
      ExportedCandidate bestCandidate =
          candidates.stream()
              .filter(candidate -> {
                Box candidateBox = letterbox.toSource(candidate.decodeBox()).grown(0.5);
                return candidateBox.union(expectedInstance.box()).equals(candidateBox);
              })
              .max(Comparator.comparingDouble(candidate -> candidate.getScore(classIndex)))
              .orElseThrow();
      assertThat(bestCandidate.getScore(classIndex) * bestCandidate.computeExpectedIou())
          .isCloseTo(expectedInstance.score(), within(0.005));
    }
    assertThat(onnxFile.readMetadata())
        .containsEntry("names", "[\"pod\",\"stalk\"]")
        .containsEntry("size", "640")
        .containsEntry("expected-iou", "true");
  }

  static Image createImageWithPodAtBorder() throws InterruptedException {
    try (FrameStream frameStream =
        new PondSource().open("pond-scenes", new Options("", Map.of("width", 640)))) {
      Frame frame = frameStream.next(Duration.ZERO).orElseThrow();
      Point podCenter =
          frame
              .truth()
              .instances()
              .get(frame.truth().pairs().getFirst().fruitIndex())
              .box()
              .centre();
      int left = (int) podCenter.x() - 219;
      int top = (int) podCenter.y() - 40;
      return Warps.crop(frame.colour(), new Box(left, top, left + 223, top + 151));
    }
  }

  private static List<Instance> detectInstances(Engine engine, Model model, Image image) {
    String engineName = engine.getClass().getAnnotation(Part.class).name();
    DetectorSettings settings =
        DetectorSettings.PREDICTION_DEFAULTS
            .withImageSize(224)
            .withBackend(new BackendConfig(engineName, Device.CPU, Precision.FP32));
    try (Detector detector =
        new DefaultDetectorFactory(TestParts.of(engine)).open(model, settings)) {
      return detector.detect(image);
    }
  }

  private static HostTensor toNchwTensor(Image image) {
    HostTensor tensor = HostTensor.createZeros(List.of(1, 3, image.height(), image.width()));
    int pixelCount = image.width() * image.height();
    for (int i = 0; i < 3 * pixelCount; i++) {
      tensor.values()[i % 3 * pixelCount + i / 3] = (image.rgb()[i] & 255) / 255f;
    }
    return tensor;
  }

  /// Slices image `imageIndex` from batched ONNX outputs, in the shapes that an engine returns.
  private static Map<String, HostTensor> selectImage(
      Map<String, HostTensor> outputs, int imageIndex) {
    Map<String, HostTensor> imageOutputs = new LinkedHashMap<>(outputs);
    imageOutputs.replaceAll((name, tensor) ->
        selectImage(tensor, imageIndex, name.equals(InferenceIoNames.PROTOTYPES)));
    return imageOutputs;
  }

  private static HostTensor selectImage(HostTensor batch, int imageIndex, boolean keepBatchAxis) {
    List<Integer> shape = new ArrayList<>(batch.shape());
    int elementCount = batch.values().length / shape.set(0, 1);
    return new HostTensor(
        shape.subList(keepBatchAxis ? 0 : 1, shape.size()),
        Arrays.copyOfRange(
            batch.values(), imageIndex * elementCount, (imageIndex + 1) * elementCount));
  }

  private static void assertOutputsMatch(
      Map<String, HostTensor> actual, Map<String, HostTensor> expected, Object backend) {
    assertThat(actual).containsOnlyKeys(expected.keySet());
    expected.forEach((name, expectedTensor) ->
        assertThat(GraphTestRunner.computeMaxAbsDifference(actual.get(name), expectedTensor))
            .as("%s on %s", name, backend)
            .isLessThanOrEqualTo(
                RELATIVE_TOLERANCE * GraphTestRunner.computeMaxAbs(expectedTensor)));
  }
}
