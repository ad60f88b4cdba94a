package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.contract.internal.GraphTestRunner;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.model.Model;
import org.lotuspick.model.Safetensors;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.TrainableModel;
import org.lotuspick.testkit.TestDataPaths;
import org.lotuspick.training.internal.Batch;
import org.lotuspick.training.internal.Collator;
import org.lotuspick.training.internal.MaskGrid;

/// Compares with reference values from YOLOv5 v7.0.
class Yolov5ReferenceTest {
  private static final List<String> LEVELS = List.of("p3", "p4", "p5");

  @Test
  void matchesRawOutputsWithImportedCheckpoint() throws IOException {
    Map<String, HostTensor> expected = readReferenceTensors("forward");
    Model model =
        ModelFixtures.IMPORTER.convertCheckpoint(
            TestDataPaths.resolveSharedData("reference/yolov5n.pt"));
    Graph rawOutputGraph =
        model
            .graph()
            .selectOutputs(
                LEVELS.stream().map(level -> InferenceIoNames.RAW_PREFIX + level).toList());

    for (Graph graph :
        List.of(rawOutputGraph, GraphOptimizer.optimizeForInference(rawOutputGraph))) {
      Map<String, HostTensor> outputs =
          ModelFixtures.GRAPH_RUNNER.runInference(
              graph, model.weights(), Map.of(InferenceIoNames.IMAGE, expected.get("image")));
      LEVELS.forEach(level ->
          assertThat(
                  GraphTestRunner.computeMaxAbsDifference(
                      outputs.get(InferenceIoNames.RAW_PREFIX + level), expected.get(level)))
              .isLessThan(1e-4));
    }
  }

  @Test
  void matchesLossAndGradients() throws IOException {
    Map<String, HostTensor> expected = readReferenceTensors("loss");
    TrainableModel network = ModelFixtures.buildModel("yolov5n-seg", 2, "size=128");
    Batch batch = new Collator(new MaskGrid(32, 4, true, 0)).collate(createSamples(expected));
    Map<String, InputValue> inputs = new HashMap<>(batch.inputs());
    inputs.put(LossIoNames.MASK_COVERAGE, sampleMaskCoverage(expected, inputs));

    Map<String, HostTensor> results =
        ModelFixtures.GRAPH_RUNNER.computeGradients(
            extractLossGraph(network.trainingGraph(), expected), expected, inputs);

    List<String> lossComponents = List.of("box", "mask", "objectness", "class");
    for (String lossComponent : lossComponents) {
      assertThat(results.get(LossIoNames.LOSS_COMPONENT_PREFIX + lossComponent).toScalar())
          .as(lossComponent)
          .isCloseTo(
              expected.get("terms").values()[lossComponents.indexOf(lossComponent)],
              withinPercentage(0.01));
    }
    assertThat(results.get(EngineSession.LOSS).toScalar())
        .isCloseTo(expected.get("total").toScalar(), within(1e-4f));
    for (String inputName : List.of("p3", "p4", "p5", "prototypes")) {
      HostTensor gradient = expected.get(inputName + ".grad");
      assertThat(GraphTestRunner.computeMaxAbsDifference(results.get(inputName), gradient))
          .as(inputName)
          .isLessThan(1e-4 * GraphTestRunner.computeMaxAbs(gradient));
    }
  }

  /// The loss as a function of the head's outputs.
  private static Graph extractLossGraph(Graph trainingGraph, Map<String, HostTensor> values) {
    return trainingGraph.rewriteNodes((builder, _, op, inputs) -> {
      Tensor node = builder.apply(op, inputs);
      Tensor conv =
          op.equals(new Op.Unary(Op.Unary.Fn.SILU)) ? inputs.getFirst().inputs().getFirst() : node;
      String weightName =
          conv.op() instanceof Op.Conv ? ((Op.Variable) conv.inputs().get(1).op()).name() : "";
      String variableName =
          weightName.matches("head\\.p\\d\\.weight")
              ? weightName.substring(5, 7)
              : weightName.equals("head.prototypes.leave.weight") && conv != node
                  ? "prototypes"
                  : "";
      return variableName.isEmpty()
          ? node
          : builder.apply(
              new Op.Variable(
                  variableName, values.get(variableName).shape(), Op.Variable.Kind.WEIGHT));
    });
  }

  private static List<Sample> createSamples(Map<String, HostTensor> reference) {
    float[] targetRows = reference.get("targets").values();
    return IntStream.range(0, 3)
        .mapToObj(imageIndex ->
            new Sample(
                Image.filled(128, 128, 0),
                IntStream.iterate(0, i -> i < targetRows.length, i -> i + 6)
                    .filter(i -> targetRows[i] == imageIndex)
                    .mapToObj(i ->
                        Label.of(
                            (int) targetRows[i + 1],
                            Region.of(
                                Box.around(
                                    128 * targetRows[i + 2],
                                    128 * targetRows[i + 3],
                                    128 * targetRows[i + 4],
                                    128 * targetRows[i + 5]))))
                    .toList()))
        .toList();
  }

  /// The reference masks, sampled at the batch's cell indices.
  private static HostTensor sampleMaskCoverage(
      Map<String, HostTensor> reference, Map<String, InputValue> inputs) {
    HostTensor cellIndices = (HostTensor) inputs.get(LossIoNames.MASK_CELL_INDICES);
    float[] patchTargetIndices =
        ((HostTensor) inputs.get(LossIoNames.MASK_TARGET_INDICES)).values();
    List<Float> targetIndices =
        IntStream.range(0, patchTargetIndices.length)
            .mapToObj(i -> patchTargetIndices[i])
            .distinct()
            .toList();
    HostTensor coverage = HostTensor.createZeros(cellIndices.shape());
    for (int i = 0; i < cellIndices.values().length; i++) {
      coverage.values()[i] =
          reference.get("masks")
              .values()[
              targetIndices.indexOf(patchTargetIndices[i / LossIoNames.PATCH_SIZE]) * 1024
                  + (int) cellIndices.values()[i] % 1024];
    }
    return coverage;
  }

  private static Map<String, HostTensor> readReferenceTensors(String name) throws IOException {
    return Safetensors.decode(
        Files.readAllBytes(TestDataPaths.resolveSharedData("reference/" + name + ".safetensors")));
  }
}
