package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.model.ExternalModel;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.InferenceModel;
import org.lotuspick.model.InputSize;
import org.lotuspick.model.Model;
import org.lotuspick.model.ModelFile;
import org.lotuspick.model.ModelLoader;
import org.lotuspick.model.internal.DefaultModelLoader;
import org.lotuspick.onednn.internal.OneDnnEngine;
import org.lotuspick.onnxexport.OnnxExporter;
import org.lotuspick.onnxexport.internal.DefaultOnnxExporter;
import org.lotuspick.onnxruntime.internal.OnnxModelFormat;
import org.lotuspick.onnxruntime.internal.OnnxRuntimeEngine;
import org.lotuspick.prediction.BackendConfig;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.testkit.TestParts;

/// Runs ONNX files as models: synthetic ones in Ultralytics' layouts, and exports of the bundled
/// model.
class OnnxModelTest {
  private static final TestParts PARTS =
      TestParts.of(new OneDnnEngine(), new OnnxRuntimeEngine(), new OnnxModelFormat());
  private static final ModelLoader LOADER = new DefaultModelLoader(PARTS);
  private static final OnnxExporter EXPORTER = new DefaultOnnxExporter(new OneDnnEngine());
  private static final DetectorSettings SETTINGS =
      DetectorSettings.PREDICTION_DEFAULTS.withPrecision(Precision.FP32);
  private static final Model POND_MODEL =
      ModelFile.readModel(TestDataPaths.getCheckoutDirectory().resolve("models/pond.lotus"));

  /// Letterboxed to 64 x 64, it is halved and has 16 rows of padding above.
  private static final Image IMAGE = Image.filled(128, 64, 0);

  @TempDir Path directory;

  @Test
  void suppressesOverlapsAndDecodesMasksOfRawLayout() throws IOException {
    // Columns: a stalk, a duplicate with a lower score, and a candidate below the threshold.
    HostTensor candidates =
        createTensor(
            List.of(1, 7, 3),
            32,
            33,
            8,
            32,
            32,
            24,
            32,
            32,
            8,
            16,
            16,
            8,
            0,
            0,
            0.1,
            0.9,
            0.8,
            0,
            1,
            1,
            1);
    HostTensor prototypes = HostTensor.createZeros(List.of(1, 1, 16, 16));
    IntStream.range(0, 256).forEach(i -> prototypes.values()[i] = i % 16 < 8 ? 20 : -20);

    List<Instance> instances =
        detectInstances(
            createModel(List.of(1, 3, 64, 64), Map.of("task", "segment"), candidates, prototypes));

    assertThat(instances).extracting(Instance::className).containsExactly("stalk");
    assertThat(instances.getFirst().box()).isEqualTo(new Box(32, 16, 96, 48));
    assertThat(instances.getFirst().mask().computeBounds()).isEqualTo(new Box(32, 16, 64, 48));
  }

  @ParameterizedTest
  @CsvSource(
      value = {"end2end|True", "args|{'batch': 2, 'nms': True}"},
      delimiter = '|')
  void keepsOverlapsButOnlyTopClassOfEndToEndLayout(String key, String value) throws IOException {
    HostTensor detections = HostTensor.createZeros(List.of(2, 3, 6));
    System.arraycopy(
        new float[] {8, 16, 40, 48, 0.9f, 1, 9, 16, 40, 48, 0.8f, 1, 8, 16, 40, 48, 0.7f, 0},
        0,
        detections.values(),
        0,
        18);

    List<Instance> instances =
        detectInstances(
            createModel(List.of(2, 3, 64, 64), Map.of("task", "detect", key, value), detections));

    assertThat(instances)
        .extracting(Instance::box)
        .containsExactly(new Box(16, 0, 80, 64), new Box(18, 0, 80, 64));
    assertThat(instances).extracting(Instance::className).containsOnly("stalk");
  }

  @Test
  void runsDynamicModelWithFp16InputAndOutput() throws IOException {
    ModelProto.Builder model =
        createModel(
            List.of(-1, 3, -1, -1),
            Map.of("task", "detect"),
            createTensor(List.of(1, 6, 1), 32, 16, 8, 8, 0.5, 0));
    GraphProto.Builder graph = model.getGraphBuilder();
    graph.addNode(0, createCast("half-input", "images", DataType.FLOAT));
    graph.addNode(createCast("output0", "half-output", DataType.FLOAT16));
    graph
        .getInputBuilder(0)
        .setName("half-input")
        .getTypeBuilder()
        .getTensorTypeBuilder()
        .setElemType(DataType.FLOAT16_VALUE);
    graph
        .getOutputBuilder(0)
        .setName("half-output")
        .getTypeBuilder()
        .getTensorTypeBuilder()
        .setElemType(DataType.FLOAT16_VALUE);

    // The input is 64 x 32, without padding.
    assertThat(detectInstances(model))
        .containsExactly(new Instance("pod", 0.5, new Box(56, 24, 72, 40), null));
  }

  @ParameterizedTest
  @CsvSource({
    "task, pose, its task is 'pose'",
    "layout, 1, implies",
    "author, other, no 'task'",
    "task, detect, implies [? x 6 x ?]",
    "task, segment, implies"
  })
  void rejectsUnknownLayoutWithOutputShapes(String key, String value, String expectedReason) {
    assertThatThrownBy(() ->
            detectInstances(
                createModel(
                    List.of(1, 3, 64, 64),
                    Map.of(key, value),
                    HostTensor.createZeros(List.of(1, 56, 84)))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("model.onnx", "[1 x 56 x 84]", expectedReason);
  }

  @Test
  void rejectsDetectionsWhoseLastColumnIsNoClassIndex() {
    HostTensor detections = createTensor(List.of(1, 1, 6), 0.5, 0.5, 0.1, 0.1, 0.9, 0.3);

    assertThatThrownBy(() ->
            detectInstances(
                createModel(
                    List.of(1, 3, 64, 64),
                    Map.of("task", "detect", "end2end", "True"),
                    detections)))
        .hasMessageContainingAll("[1 x 1 x 6]", "0.3 is not the index");
  }

  @Test
  void rejectsSettingsAndTasksThatFileDoesNotSupport() throws IOException {
    Path file =
        writeFile(
            createModel(
                    List.of(1, 3, 64, 64),
                    Map.of("task", "detect"),
                    HostTensor.createZeros(List.of(1, 6, 1)))
                .build()
                .toByteArray());
    InferenceModel model = LOADER.loadModel(file);

    assertThatThrownBy(() -> detectInstances(model, SETTINGS.withImageSize(128), IMAGE))
        .hasMessageContaining("fixed at 64x64");
    assertThatThrownBy(() -> detectInstances(model, selectEngine("onednn"), IMAGE))
        .hasMessageContaining("only on the engine onnxruntime");
    assertThatThrownBy(() -> LOADER.loadGraphModel(file)).hasMessageContaining("only inference");
    assertThat(PARTS.getOpenLeaseCount()).isZero();
  }

  @Test
  void namesRemedyIfFormatIsNotInstalled() {
    ModelLoader loader = new DefaultModelLoader(TestParts.of());

    assertThatThrownBy(() -> loader.loadModel(Path.of("best.PT")))
        .hasMessageContaining("lotus import");
    assertThatThrownBy(() -> loader.loadModel(Path.of("best.onnx")))
        .hasMessageContaining("-Ponnxruntime");
  }

  @ParameterizedTest
  @CsvSource({"LOTUS, true, false", "ULTRALYTICS, false, false", "ULTRALYTICS, true, true"})
  void exportDetectsSameInstancesAsModel(
      OnnxExporter.Layout layout, boolean isStatic, boolean usesFp16)
      throws IOException, InterruptedException {
    byte[] content =
        EXPORTER.exportModel(
            POND_MODEL, isStatic ? new InputSize(224, 160) : null, layout, usesFp16);

    assertSameInstances(LOADER.loadModel(writeFile(content)), POND_MODEL, usesFp16 ? 0.02 : 1e-3);
    long weightCount =
        POND_MODEL.weights().values().stream().mapToLong(weight -> weight.values().length).sum();
    assertThat((double) content.length / weightCount)
        .as("bytes per weight")
        .isCloseTo(usesFp16 ? 2 : 4, within(0.5));
  }

  @Test
  void exportsNmsFreeModelInEndToEndLayout() throws IOException, InterruptedException {
    Graph graph = POND_MODEL.graph();
    Map<String, Integer> outputs = new HashMap<>(graph.outputs());
    outputs.put(InferenceIoNames.NMS_FREE, graph.getOutputIndex(InferenceIoNames.MIN_BOX_SIZE));
    Model model = POND_MODEL.withGraph(new Graph(graph.nodes(), outputs));

    var exportedModel =
        (ExternalModel)
            LOADER.loadModel(
                writeFile(
                    EXPORTER.exportModel(model, null, OnnxExporter.Layout.ULTRALYTICS, false)));

    assertThat(exportedModel.layoutName()).isEqualTo("END_TO_END");
    Image image = EngineEquivalenceTest.createImageWithPodAtBorder();
    DetectorSettings settings = SETTINGS.withImageSize(224);
    assertInstancesMatch(
        detectInstances(exportedModel, settings, image),
        detectInstances(model, settings.withIouThreshold(1), image),
        1e-3);
  }

  @Test
  void engineHandlesBatchesAndImagesWithoutCandidates() throws InterruptedException {
    Image image = EngineEquivalenceTest.createImageWithPodAtBorder();
    try (Detector detector =
        new DefaultDetectorFactory(PARTS)
            .open(POND_MODEL, selectEngine("onnxruntime").withImageSize(224))) {
      List<List<Instance>> results =
          detector.detectBatch(List.of(Image.filled(image.width(), image.height(), 114), image));

      assertThat(results.getFirst()).isEmpty();
      assertInstancesMatch(results.getLast(), detector.detect(image), 1e-3);
    }
  }

  private static void assertSameInstances(
      InferenceModel model, Model expectedModel, double tolerance) throws InterruptedException {
    Image image = EngineEquivalenceTest.createImageWithPodAtBorder();
    DetectorSettings settings = SETTINGS.withImageSize(224);
    assertInstancesMatch(
        detectInstances(model, settings, image),
        detectInstances(expectedModel, settings, image),
        tolerance);
  }

  private static void assertInstancesMatch(
      List<Instance> actual, List<Instance> expected, double tolerance) {
    assertThat(actual)
        .isNotEmpty()
        .zipSatisfy(
            expected,
            (actualInstance, expectedInstance) -> {
              assertThat(actualInstance.className()).isEqualTo(expectedInstance.className());
              assertThat(actualInstance.score())
                  .isCloseTo(expectedInstance.score(), within(tolerance));
              assertThat(actualInstance.box().iou(expectedInstance.box()))
                  .isGreaterThan(1 - 5 * tolerance);
              assertThat(actualInstance.mask().computeIou(expectedInstance.mask()))
                  .isGreaterThan(1 - 5 * tolerance);
            });
  }

  private static DetectorSettings selectEngine(String engineName) {
    return SETTINGS.withBackend(new BackendConfig(engineName, Device.CPU, Precision.FP32));
  }

  private List<Instance> detectInstances(ModelProto.Builder model) throws IOException {
    return detectInstances(
        LOADER.loadModel(writeFile(model.build().toByteArray())), SETTINGS, IMAGE);
  }

  private static List<Instance> detectInstances(
      InferenceModel model, DetectorSettings settings, Image image) {
    try (Detector detector = new DefaultDetectorFactory(PARTS).open(model, settings)) {
      return detector.detect(image);
    }
  }

  private Path writeFile(byte[] content) throws IOException {
    return Files.write(directory.resolve("model.onnx"), content);
  }

  /// Creates a model of two classes that returns `outputs` for every image.
  private static ModelProto.Builder createModel(
      List<Integer> inputShape, Map<String, String> extraMetadata, HostTensor... outputs)
      throws IOException {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor zero = graphBuilder.apply(new Op.Input("images", inputShape)).average().times(0);
    Map<String, HostTensor> variables = new HashMap<>();
    for (HostTensor output : outputs) {
      String name = "output" + variables.size();
      variables.put(name, output);
      graphBuilder.addOutput(
          name,
          graphBuilder
              .apply(new Op.Variable(name, output.shape(), Op.Variable.Kind.STATE))
              .plus(zero));
    }
    Map<String, Object> metadata = new HashMap<>(extraMetadata);
    metadata.putAll(Map.of("names", "{0: 'pod', 1: 'stalk'}", "imgsz", "[64, 64]", "stride", "32"));
    return ModelProto.parseFrom(
        EXPORTER.exportGraph("synthetic", graphBuilder.build(), variables, metadata))
        .toBuilder();
  }

  private static NodeProto.Builder createCast(String inputName, String outputName, DataType type) {
    NodeProto.Builder node =
        NodeProto.newBuilder().setOpType("Cast").addInput(inputName).addOutput(outputName);
    node.addAttributeBuilder().setName("to").setType(AttributeType.INT).setI(type.getNumber());
    return node;
  }

  private static HostTensor createTensor(List<Integer> shape, double... values) {
    HostTensor tensor = HostTensor.createZeros(shape);
    IntStream.range(0, values.length).forEach(i -> tensor.values()[i] = (float) values[i]);
    return tensor;
  }
}
