package org.lotuspick.it.networks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.learning.MaskLoss;
import org.lotuspick.api.part.Options;

class LossFunctionsTest {
  private static final String VARIABLE_NAME = "value";

  static List<String> listBoxLosses() {
    return ModelFixtures.PARTS.listNames(BoxLoss.class);
  }

  static List<String> listMaskLosses() {
    return ModelFixtures.PARTS.listNames(MaskLoss.class);
  }

  /// SIoU values are from an independent computation; the others were derived from the formulas.
  @ParameterizedTest
  @CsvSource({
    "siou, 12, 13, 5, 5, 0.965855", "siou, 30, 10, 8, 2, 1.3869", "siou, 10, 10, 8, 3, 0.690635",
    "iou, 10, 10, 8, 3, 0.666667", "giou, 10, 10, 8, 3, 0.916667", "diou, 30, 10, 8, 2, 1.561798",
    "eiou, 10, 10, 8, 3, 1.166667", "nwd, 13, 14, 4, 6, 0.323366",
  })
  void computesExpectedBoxLosses(
      String lossName, float x, float y, float width, float height, float expected) {
    HostTensor box = new HostTensor(List.of(1, 4), new float[] {x, y, width, height});

    assertThat(
            ModelFixtures.GRAPH_RUNNER
                .runInference(buildBoxLossGraph(lossName), Map.of(VARIABLE_NAME, box), Map.of())
                .get(EngineSession.LOSS)
                .toScalar())
        .isCloseTo(expected, within(1e-4f));
  }

  @ParameterizedTest
  @MethodSource("listBoxLosses")
  void matchesFiniteDifferencesForBoxGradients(String lossName) {
    // CIoU treats α as constant, so the aspect ratios are close to make α's gradient negligible.
    assertGradient(
        buildBoxLossGraph(lossName),
        new HostTensor(List.of(1, 4), new float[] {11.3f, 12.1f, 5.2f, 7.1f}));
  }

  @ParameterizedTest
  @MethodSource("listMaskLosses")
  void matchesFiniteDifferencesForMaskGradients(String lossName) {
    GraphBuilder graphBuilder = new GraphBuilder();
    record MaskCells(Tensor logits, Tensor truth) implements MaskLoss.Cells {
      @Override
      public Tensor meanOverBox(Tensor perCell) {
        return perCell.mean(1);
      }
    }
    MaskCells cells =
        new MaskCells(
            graphBuilder.apply(
                new Op.Variable(VARIABLE_NAME, List.of(1, 4), Op.Variable.Kind.WEIGHT)),
            graphBuilder.addConstant(List.of(1, 4), 1, 0.25, 0, 1));
    graphBuilder.addOutput(
        EngineSession.LOSS,
        ModelFixtures.PARTS
            .withPart(MaskLoss.class, lossName, part -> part.loss(cells, Options.none()))
            .total());

    assertGradient(
        graphBuilder.build(), new HostTensor(List.of(1, 4), new float[] {-1, 0.5f, 2, 0}));
  }

  private static Graph buildBoxLossGraph(String lossName) {
    GraphBuilder graphBuilder = new GraphBuilder();
    Boxes predictedBoxes =
        Boxes.ofColumns(
            graphBuilder.apply(
                new Op.Variable(VARIABLE_NAME, List.of(1, 4), Op.Variable.Kind.WEIGHT)));
    Boxes groundTruthBoxes = Boxes.ofColumns(graphBuilder.addConstant(List.of(1, 4), 10, 10, 4, 6));
    graphBuilder.addOutput(
        EngineSession.LOSS,
        ModelFixtures.PARTS
            .withPart(
                BoxLoss.class,
                lossName,
                part -> part.loss(predictedBoxes, groundTruthBoxes, Options.none()))
            .total());
    return graphBuilder.build();
  }

  private static void assertGradient(Graph lossGraph, HostTensor input) {
    float[] gradient =
        ModelFixtures.GRAPH_RUNNER
            .computeGradients(lossGraph, Map.of(VARIABLE_NAME, input), Map.of())
            .get(VARIABLE_NAME)
            .values();
    for (int i = 0; i < gradient.length; i++) {
      float[] losses = new float[2];
      for (int direction = 0; direction < 2; direction++) {
        float[] perturbedValues = input.values().clone();
        perturbedValues[i] += direction == 0 ? -0.01f : 0.01f;
        losses[direction] =
            ModelFixtures.GRAPH_RUNNER
                .runInference(
                    lossGraph,
                    Map.of(VARIABLE_NAME, new HostTensor(input.shape(), perturbedValues)),
                    Map.of())
                .get(EngineSession.LOSS)
                .toScalar();
      }

      assertThat(gradient[i]).isCloseTo((losses[1] - losses[0]) / 0.02f, within(1e-4f));
    }
  }
}
