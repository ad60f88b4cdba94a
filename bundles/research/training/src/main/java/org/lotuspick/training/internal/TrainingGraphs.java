package org.lotuspick.training.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Dim;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.GraphBuilder;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.Tensor;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.recipe.LossIoNames;
import org.lotuspick.recipe.OptimizerIoNames;
import org.lotuspick.recipe.TrainableModel;

/// A network's training and optimizer graphs as executed: sparse, over flat buffers, and with the
/// loss components summed on the device, so that a step needs one device-to-host read.
public final class TrainingGraphs {
  /// Output of [#getOptimizerGraph]: the accumulated [#LOSS_SUMS], followed by the gradient norm.
  public static final String SUMMARY_OUTPUT = "summary";

  /// Variable: each loss component, summed over the images since the last optimizer step.
  static final String LOSS_SUMS = "loss-sums";

  private final TrainableModel network;
  private final SparseGraph sparseGraph;
  private final ParameterBuffers buffers;
  private final List<String> lossNames;
  private final Graph trainingGraph;
  private final Graph optimizerGraph;
  private final Map<String, HostTensor> segmentIndices;

  public TrainingGraphs(TrainableModel network) {
    this.network = network;
    sparseGraph = SparseGraph.create(network);
    buffers = new ParameterBuffers(network.optimizerGraph());
    lossNames =
        sparseGraph.graph().outputs().keySet().stream()
            .filter(name -> name.startsWith(LossIoNames.LOSS_COMPONENT_PREFIX))
            .map(name -> name.substring(LossIoNames.LOSS_COMPONENT_PREFIX.length()))
            .toList();
    trainingGraph = addLossSums(buffers.rewriteGraph(sparseGraph.graph()));

    GraphBuilder builder = new GraphBuilder();
    GroupedUpdate optimizerStep = new GroupedUpdate(network.optimizerGraph(), buffers, builder);
    Tensor lossSums = getLossSums(builder);
    builder.addOutput(
        SUMMARY_OUTPUT,
        Tensor.concat(0, lossSums, optimizerStep.getGradientNorm().reshape(Dim.of(1))));
    builder.addOutput(LOSS_SUMS, lossSums.zeros());
    optimizerGraph = builder.build();
    segmentIndices = optimizerStep.createSegmentIndices();
  }

  /// Takes the batches of [#createCollator].
  public Graph getTrainingGraph() {
    return trainingGraph;
  }

  /// Takes the inputs of [OptimizerIoNames].
  public Graph getOptimizerGraph() {
    return optimizerGraph;
  }

  public Collator createCollator() {
    return new Collator(
        MaskGrid.of(network), sparseGraph.prototypeGrid(), sparseGraph.featureMapGrids());
  }

  /// The value of each variable of both graphs.
  ///
  /// @param values of the network's variables. A missing EMA is initialized from its weight, and
  ///   missing optimizer state to zero
  public Map<String, HostTensor> packValues(Map<String, HostTensor> values) {
    Map<String, HostTensor> packedValues = new LinkedHashMap<>(segmentIndices);
    packedValues.put(LOSS_SUMS, HostTensor.createZeros(List.of(lossNames.size())));
    packedValues.putAll(
        buffers.packValues(variable -> {
          String name = variable.name();
          String weightName =
              name.startsWith(OptimizerIoNames.EMA_PREFIX)
                  ? OptimizerIoNames.getParameterName(name)
                  : name;
          return Optional.ofNullable(values.getOrDefault(name, values.get(weightName)))
              .orElseGet(() -> HostTensor.createZeros(variable.shape()));
        }));
    return packedValues;
  }

  /// The inverse of [#packValues].
  Map<String, HostTensor> unpackValues(Function<String, HostTensor> bufferReader) {
    return buffers.unpackValues(bufferReader);
  }

  /// The names of the loss components, in the order of [#LOSS_SUMS].
  List<String> getLossNames() {
    return lossNames;
  }

  TrainableModel getNetwork() {
    return network;
  }

  /// Cell indices are floats, which are exact up to 2²⁴.
  int getMaxBatchSize() {
    MaskGrid maskGrid = MaskGrid.of(network);
    int cellCount = maskGrid == null ? 1 : maskGrid.gridSize() * maskGrid.gridSize();
    return Math.max(1, (1 << 24) / Math.max(cellCount, sparseGraph.countRowsPerImage()));
  }

  private Graph addLossSums(Graph graph) {
    List<Tensor> nodes = new ArrayList<>();
    return graph
        .rewriteNodes((builder, index, op, inputs) -> {
          nodes.add(builder.apply(op, inputs));
          if (index == graph.nodes().size() - 1) {
            List<Tensor> meanLosses =
                lossNames.stream()
                    .map(lossName ->
                        nodes.get(
                            graph.getOutputIndex(LossIoNames.LOSS_COMPONENT_PREFIX + lossName)))
                    .map(meanLoss -> meanLoss.detach().reshape(Dim.of(1)))
                    .toList();
            Tensor batchSize = InferenceIoNames.addImageInput(builder).size(0);
            builder.addOutput(
                LOSS_SUMS,
                getLossSums(builder).plus(Tensor.concat(0, meanLosses).times(batchSize)));
          }
          return nodes.getLast();
        })
        .selectOutputs(List.of(EngineSession.LOSS, LOSS_SUMS));
  }

  private Tensor getLossSums(GraphBuilder builder) {
    return builder.apply(
        new Op.Variable(LOSS_SUMS, List.of(lossNames.size()), Op.Variable.Kind.STATE));
  }
}
