package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.imaging.Letterbox;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.prediction.DetectorSettings;
import org.lotuspick.prediction.internal.DefaultDetectorFactory;

class MaskDecodingTest {
  /// Prototype regions must give the same masks as the full grid, also at borders and odd sizes.
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void decodesSameMasksFromRegionsAsFromFullPrototypes(boolean hasLocalReceptiveField) {
    List<Box> boxes =
        List.of(
            new Box(0, 0, 21.3, 17.8),
            new Box(270.2, 200, 288, 224),
            new Box(101.6, 90.1, 140, 131),
            new Box(130, 120.4, 133.3, 190),
            new Box(200, 3, 231, 40));
    Model model = createRandomMaskModel(boxes, hasLocalReceptiveField);
    Image image = Image.filled(288, 224, 0);
    new Random(3).nextBytes(image.rgb());
    Map<String, HostTensor> fullOutputs =
        ModelFixtures.GRAPH_RUNNER.runInference(
            model.graph(),
            Map.of(),
            Map.of(InferenceIoNames.IMAGE, new InputValue.ImageBatch(List.of(image))));

    try (Detector detector =
        new DefaultDetectorFactory(ModelFixtures.PARTS)
            .open(model, DetectorSettings.PREDICTION_DEFAULTS.withPrecision(Precision.FP32))) {
      List<Instance> instances = detector.detect(image);
      for (Box box : boxes) {
        int rowIndex = boxes.indexOf(box);
        Mask expected =
            Mask.fromPredicate(
                (int) Math.round(box.x1()),
                (int) Math.round(box.y1()),
                (int) Math.round(box.x2()),
                (int) Math.round(box.y2()),
                (x, y) ->
                    interpolateProbability(
                            fullOutputs, rowIndex, (x + 0.5) / 2 - 0.5, (y + 0.5) / 2 - 0.5)
                        > 0.5);
        assertThat(expected.computeArea() / box.area())
            .as("fraction of the box that the mask covers")
            .isBetween(0.1, 0.9);
        assertThat(instances.get(rowIndex).mask()).isEqualTo(expected);
      }
    }
  }

  /// A stalk one prototype cell wide, with a probability just above 0.5, keeps its width.
  @Test
  void preservesMaskOfThinLowProbabilityStalk() {
    Image image = Image.filled(640, 640, 0);
    Box stalkBox = new Box(300, 100, 304, 200);
    fillBox(image, stalkBox, 130);

    Instance instance =
        detectInstances(createBrightnessModel(new Box(290, 90, 310, 210), 16), image, 0.25)
            .getFirst();
    assertThat(instance.mask().computeIou(Region.of(stalkBox).toMask(640, 640)))
        .isGreaterThan(0.95);
  }

  @Test
  void reportsMaskBoundsWhenTrainedOnWidenedBoxes() {
    Image image = Image.filled(640, 640, 0);
    Box stalkBox = new Box(300, 100, 304, 200);
    fillBox(image, stalkBox, 130);
    Model baseModel = createBrightnessModel(stalkBox.widened(16), 16);
    Graph graphWithMinBoxSize =
        baseModel
            .graph()
            .rewriteNodes((builder, _, op, inputs) -> {
              builder.addOutput(InferenceIoNames.MIN_BOX_SIZE, builder.addConstant(16));
              return builder.apply(op, inputs);
            });

    assertThat(
            detectInstances(
                    new Model(baseModel.metadata(), graphWithMinBoxSize, Map.of()), image, 0.25)
                .getFirst()
                .box())
        .isEqualTo(stalkBox);
  }

  /// White, gray and black cells have probabilities 1, 0.75 and 0, so a mask that is half gray has
  /// an expected IoU of 0.875.
  @Test
  void weightsScoreByExpectedMaskIou() {
    Image image = Image.filled(640, 640, 0);
    fillBox(image, new Box(300, 100, 320, 140), 255);
    fillBox(image, new Box(300, 140, 320, 180), 132);
    Model baseModel =
        createBrightnessModel(new Box(290, 90, 330, 190), Math.log(3) / (132 / 255.0 - 0.5));
    Model iouWeightedModel =
        new Model(
            new Model.ModelMetadata(
                "bright", Map.of("head", Map.of("expected-iou", true)), List.of("pod"), 640, 32),
            baseModel.graph(),
            Map.of());

    assertThat(detectInstances(baseModel, image, 0.25).getFirst().score())
        .isCloseTo(0.9, within(1e-4));
    assertThat(detectInstances(iouWeightedModel, image, 0.25).getFirst().score())
        .isCloseTo(0.9 * 0.875, within(1e-4));
    assertThat(detectInstances(iouWeightedModel, image, 0.85)).isEmpty();
    assertThat(detectInstances(iouWeightedModel, Image.filled(640, 640, 0), 0.001))
        .as("detections with an empty mask")
        .isEmpty();
  }

  private static void fillBox(Image image, Box box, int intensity) {
    int width = image.width();
    Region.of(box)
        .toMask(width, image.height())
        .forEachRun((y, x1, x2) ->
            Arrays.fill(image.rgb(), 3 * (y * width + x1), 3 * (y * width + x2), (byte) intensity));
  }

  private static List<Instance> detectInstances(
      Model model, Image image, double confidenceThreshold) {
    DetectorSettings settings =
        DetectorSettings.PREDICTION_DEFAULTS
            .withPrecision(Precision.FP32)
            .withConfidenceThreshold(confidenceThreshold);
    try (Detector detector =
        new DefaultDetectorFactory(ModelFixtures.PARTS).open(model, settings)) {
      return detector.detect(image);
    }
  }

  /// Fixed boxes, and a prototype branch with random weights and, unless `hasLocalReceptiveField`,
  /// attention.
  private static Model createRandomMaskModel(List<Box> boxes, boolean hasLocalReceptiveField) {
    GraphBuilder graphBuilder = new GraphBuilder();
    Random random = new Random(1);
    Function<List<Integer>, Tensor> createWeights =
        shape ->
            graphBuilder.addConstant(
                shape, random.doubles(ShapeInference.countElements(shape), -0.3, 0.3).toArray());
    Tensor image =
        graphBuilder
            .addInput(
                InferenceIoNames.IMAGE,
                ShapeInference.DYNAMIC,
                3,
                ShapeInference.DYNAMIC,
                ShapeInference.DYNAMIC)
            .minus(0.5);
    Tensor x =
        image
            .apply(new Op.Conv(4, 0, 1), createWeights.apply(List.of(4, 3, 4, 4)))
            .apply(new Op.Conv(1, 1, 1), createWeights.apply(List.of(4, 4, 3, 3)));
    x =
        hasLocalReceptiveField
            ? x.apply(new Op.Unary(Op.Unary.Fn.TANH))
            : x.times(x.maxOverPixels());
    graphBuilder.addOutput(
        InferenceIoNames.PROTOTYPES,
        x.upsample(2).apply(new Op.Conv(1, 1, 1), createWeights.apply(List.of(32, 4, 3, 3))));
    graphBuilder.addOutput(
        InferenceIoNames.BOXES,
        graphBuilder.addConstant(
            List.of(boxes.size(), 4),
            boxes.stream()
                .flatMapToDouble(box ->
                    DoubleStream.of(box.centre().x(), box.centre().y(), box.width(), box.height()))
                .toArray()));
    graphBuilder.addOutput(
        InferenceIoNames.SCORES,
        graphBuilder.addConstant(
            List.of(boxes.size(), 1), boxes.stream().mapToDouble(_ -> 0.9).toArray()));
    // Large enough for every mask's probability to peak at 1, so that its threshold is 0.5.
    graphBuilder.addOutput(
        InferenceIoNames.COEFFICIENTS, createWeights.apply(List.of(boxes.size(), 32)).times(1000));
    return new Model(
        new Model.ModelMetadata("random", Map.of(), List.of("pod"), 288, 32),
        graphBuilder.build(),
        Map.of());
  }

  /// 848 x 480 letterboxed to 640 x 384 has 11 px of padding, not a multiple of the cell size.
  @Test
  void mapsResultsToSourceWithinHalfPixel() {
    Box objectBox = new Box(301, 153, 421, 290);
    Image image = Image.filled(848, 480, 0);
    fillBox(image, objectBox, 255);
    Box letterboxedBox = Letterbox.of(848, 480, 640, 384).toCanvas(new Box(281, 133, 441, 310));

    try (Detector detector =
        new DefaultDetectorFactory(ModelFixtures.PARTS)
            .open(
                createBrightnessModel(letterboxedBox, 4),
                DetectorSettings.PREDICTION_DEFAULTS.withPrecision(Precision.FP32))) {
      Instance instance = detector.detect(image).getFirst();
      assertThat(instance.box().x1()).isCloseTo(281, within(0.01));
      assertThat(instance.box().y2()).isCloseTo(310, within(0.01));
      assertThat(instance.mask().centroid().distanceTo(objectBox.centre()))
          .isLessThanOrEqualTo(0.5);
      assertThat(instance.mask().computeIou(Region.of(objectBox).toMask(848, 480)))
          .isGreaterThan(0.98);
    }
  }

  /// Always detects `box`, whose mask is the bright pixels in it.
  private static Model createBrightnessModel(Box box, double contrast) {
    GraphBuilder graphBuilder = new GraphBuilder();
    Tensor image =
        graphBuilder.addInput(
            InferenceIoNames.IMAGE,
            ShapeInference.DYNAMIC,
            3,
            ShapeInference.DYNAMIC,
            ShapeInference.DYNAMIC);
    Tensor averagingKernel =
        graphBuilder.addConstant(
            List.of(1, 3, 4, 4), DoubleStream.generate(() -> 1.0 / 48).limit(48).toArray());
    graphBuilder.addOutput(
        InferenceIoNames.PROTOTYPES, image.apply(new Op.Conv(4, 0, 1), averagingKernel).minus(0.5));
    graphBuilder.addOutput(
        InferenceIoNames.BOXES,
        graphBuilder.addConstant(
            List.of(1, 4), box.centre().x(), box.centre().y(), box.width(), box.height()));
    graphBuilder.addOutput(InferenceIoNames.SCORES, graphBuilder.addConstant(List.of(1, 1), 0.9));
    graphBuilder.addOutput(
        InferenceIoNames.COEFFICIENTS, graphBuilder.addConstant(List.of(1, 1), contrast));
    return new Model(
        new Model.ModelMetadata("bright", Map.of(), List.of("pod"), 640, 32),
        graphBuilder.build(),
        Map.of());
  }

  private static double interpolateProbability(
      Map<String, HostTensor> fullOutputs, int rowIndex, double x, double y) {
    HostTensor prototypes = fullOutputs.get(InferenceIoNames.PROTOTYPES);
    int height = prototypes.shape().get(2);
    int width = prototypes.shape().get(3);
    double probability = 0;
    for (int j = (int) Math.floor(y); j <= Math.floor(y) + 1; j++) {
      for (int i = (int) Math.floor(x); i <= Math.floor(x) + 1; i++) {
        int cellIndex = Math.clamp(j, 0, height - 1) * width + Math.clamp(i, 0, width - 1);
        double logit =
            IntStream.range(0, 32)
                .mapToDouble(k ->
                    fullOutputs.get(InferenceIoNames.COEFFICIENTS).values()[32 * rowIndex + k]
                        * prototypes.values()[k * height * width + cellIndex])
                .sum();
        probability += (1 - Math.abs(x - i)) * (1 - Math.abs(y - j)) / (1 + Math.exp(-logit));
      }
    }
    return probability;
  }
}
