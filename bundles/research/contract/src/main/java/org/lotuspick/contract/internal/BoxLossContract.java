package org.lotuspick.contract.internal;

import static java.util.Objects.requireNonNull;
import static org.lotuspick.contract.internal.ContractViolationException.checkCondition;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.api.learning.BoxLoss;
import org.lotuspick.api.learning.Boxes;
import org.lotuspick.api.part.Options;

/// The contract test of a box loss, on regular and degenerate boxes.
record BoxLossContract(GraphTestRunner runner, BoxLoss boxLoss) {
  private static final String PREDICTED_VARIABLE = "predicted";
  private static final String LOSSES_OUTPUT = "losses";

  void checkLossAndGradient() {
    // Equal boxes, equal centers, one zero-size box, two zero-size boxes, and distant boxes.
    Map<String, HostTensor> results =
        computeLossAndGradient(
            createBoxTensor(10, 10, 4, 6, 10, 10, 8, 3, 10, 10, 0, 0, 5, 5, 0, 0, 600, 500, 2, 2),
            createBoxTensor(10, 10, 4, 6, 10, 10, 4, 6, 10, 10, 4, 6, 5, 5, 0, 0, 10, 10, 4, 6));
    results.forEach((name, value) ->
        checkCondition(
            Double.isFinite(GraphTestRunner.computeMaxAbs(value)),
            "for equal centers or zero-size boxes, the loss or its gradient is not finite"));
    HostTensor losses = requireNonNull(results.get(LOSSES_OUTPUT));
    checkCondition(
        losses.shape().equals(List.of(5, 1)),
        "there must be one loss for each pair, not " + losses.shape());
    checkCondition(
        Math.abs(losses.toScalar()) < 1e-3 && losses.values()[4] > 0.5,
        "the loss must be 0 for equal boxes, and above 0.5 for distant ones");
    checkCondition(
        GraphTestRunner.computeMaxAbs(requireNonNull(results.get(PREDICTED_VARIABLE))) > 0,
        "the loss has no gradient");
  }

  private Map<String, HostTensor> computeLossAndGradient(
      HostTensor predictedBoxes, HostTensor targetBoxes) {
    GraphBuilder builder = new GraphBuilder();
    Tensor variable =
        builder.apply(
            new Op.Variable(PREDICTED_VARIABLE, predictedBoxes.shape(), Op.Variable.Kind.WEIGHT));
    Tensor losses =
        boxLoss.loss(
            Boxes.ofColumns(variable),
            Boxes.ofColumns(builder.addInput("truth", ShapeInference.DYNAMIC, 4)),
            Options.none());
    builder.addOutput(LOSSES_OUTPUT, losses);
    builder.addOutput(EngineSession.LOSS, losses.total());
    return runner.computeGradients(
        builder.build(), Map.of(PREDICTED_VARIABLE, predictedBoxes), Map.of("truth", targetBoxes));
  }

  private static HostTensor createBoxTensor(float... coordinates) {
    return new HostTensor(List.of(coordinates.length / 4, 4), coordinates);
  }
}
