package org.lotuspick.onednn.internal;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.onednn.internal.LoweredValue.ConstantValue;

/// Lowers a graph's nodes to execution steps, for given input signatures.
final class GraphLowering {
  private final ExecutionContext context;
  private final ConstantFoldedGraph foldedGraph;
  private final Graph graph;
  private final List<List<Integer>> shapes;
  private final ExecutionPlanBuilder planBuilder;
  private final Map<String, InputSignature> inputSignatures;
  private final ConvolutionLowering convolutionLowering;
  private final ElementwiseLowering elementwiseLowering;
  private final DataMovementLowering dataMovementLowering;
  private final ReductionLowering reductionLowering;
  private final BitSet nodesBeforeConvolutions;
  private final Map<String, StridedView> inputViews = new HashMap<>();
  private final Map<Integer, LoweredValue> values = new HashMap<>();

  GraphLowering(
      ExecutionContext context,
      ConstantFoldedGraph foldedGraph,
      List<List<Integer>> shapes,
      ExecutionPlanBuilder planBuilder,
      PackedWeightCache weightCache,
      Map<String, InputSignature> inputSignatures) {
    this.context = context;
    this.foldedGraph = foldedGraph;
    this.graph = foldedGraph.graph();
    this.shapes = shapes;
    this.planBuilder = planBuilder;
    this.inputSignatures = inputSignatures;
    convolutionLowering = new ConvolutionLowering(context, planBuilder, weightCache);
    elementwiseLowering = new ElementwiseLowering(planBuilder, context.floatEncoding());
    dataMovementLowering = new DataMovementLowering(planBuilder);
    reductionLowering = new ReductionLowering(planBuilder, context.floatEncoding());
    nodesBeforeConvolutions = graph.findConvolutionAncestors();
  }

  /// Returns the values of the nodes that outputs and dynamic-shape nodes read.
  Map<Integer, LoweredValue.MaterializedValue> lowerGraph() {
    int[] consumerCounts = new int[shapes.size()];
    Set<Integer> requiredNodes = new TreeSet<>(graph.outputs().values());
    requiredNodes.forEach(output -> consumerCounts[output]++);
    int[] nodeIndices = foldedGraph.inputDependentNodes().stream().toArray();
    BitSet dynamicNodes = foldedGraph.dynamicShapeNodes();
    for (int index : nodeIndices) {
      for (int input : ConstantFoldedGraph.getDataInputs(graph.nodes().get(index))) {
        consumerCounts[input]++;
        if (dynamicNodes.get(index)) {
          requiredNodes.add(input);
        }
      }
    }
    requiredNodes.removeIf(dynamicNodes::get);

    foldedGraph.constants().forEach((index, array) -> values.put(index, new ConstantValue(array)));
    for (int index : nodeIndices) {
      if (!dynamicNodes.get(index)) {
        LoweredValue value = lowerNode(index);
        boolean isShared = value instanceof DeferredPrimitive && consumerCounts[index] > 1;
        values.put(index, isShared ? planBuilder.materializeValue(value) : value);
      }
    }

    Map<Integer, LoweredValue.MaterializedValue> results = new HashMap<>();
    requiredNodes.forEach(index -> results.put(index, materializeResult(getValue(index))));
    results.values().stream()
        .filter(StridedView.class::isInstance)
        .map(StridedView.class::cast)
        .forEach(planBuilder::extendLifetime);
    return results;
  }

  /// The views that must hold the inputs before the first step runs.
  Map<String, StridedView> getInputViews() {
    return inputViews;
  }

  /// Java code reads fp32 results, so they are made row-major. Low-precision results are inputs of
  /// another compiled graph, and keep their layout.
  private LoweredValue.MaterializedValue materializeResult(LoweredValue value) {
    if (value instanceof ConstantValue constant) {
      return constant;
    }
    return value.encoding().equals(TensorEncoding.F32)
        ? planBuilder.toRowMajor(value, TensorEncoding.F32)
        : planBuilder.materializeValue(value);
  }

  private LoweredValue lowerNode(int index) {
    Graph.Node node = graph.nodes().get(index);
    List<Integer> shape = shapes.get(index);
    List<LoweredValue> operands =
        ConstantFoldedGraph.getDataInputs(node).stream().map(this::getValue).toList();
    if (node.op() instanceof Op.Input input) {
      return lowerInput(input.name(), selectEncoding(index, true));
    }
    List<HostTensor> constants = findConstants(operands);
    if (constants != null) {
      return new ConstantValue(interpretNode(node, constants));
    }
    LoweredValue x = operands.getFirst();
    List<HostTensor> parameters = findConstants(operands.subList(1, operands.size()));
    boolean isFp32 =
        operands.stream().allMatch(operand -> operand.encoding().equals(TensorEncoding.F32));
    TensorEncoding encoding = selectEncoding(index, !isFp32);
    Supplier<LoweredValue> fallbackLowering = () -> lowerToInterpreter(node, operands, shape);
    return switch (node.op()) {
      case Op.Conv _, Op.TransposedConv _ when parameters != null ->
          convolutionLowering.lowerConvolution(
              index, node.op(), x, parameters, shape, selectEncoding(index, true));
      case Op.BatchNorm norm when parameters != null ->
          elementwiseLowering.lowerBatchNorm(norm, x, parameters, encoding);
      case Op.MatMul _ -> convolutionLowering.lowerMatMul(x, operands.get(1), shape, encoding);
      case Op.Unary(var fn) ->
          elementwiseLowering.lowerUnary(fn, x, encoding).orElseGet(fallbackLowering);
      case Op.Binary(var fn) ->
          elementwiseLowering
              .lowerBinary(fn, x, operands.get(1), shape, encoding)
              .orElseGet(fallbackLowering);
      case Op.Quantize op -> dataMovementLowering.convertEncoding(x, TensorEncoding.of(op));
      case Op.Reduce op -> {
        float reducedElementCount =
            (float) StrideMath.countElements(x.shape()) / StrideMath.countElements(shape);
        yield reductionLowering
            .lowerReduce(op, x, shape)
            .map(mean ->
                op.fn() == Op.Reduce.Fn.SUM
                    ? elementwiseLowering.lowerScaling(mean, reducedElementCount, encoding)
                    : mean)
            .orElseGet(fallbackLowering);
      }
      case Op.MaxPool op -> reductionLowering.lowerMaxPool(op, x, shape);
      case Op.Softmax op -> reductionLowering.lowerSoftmax(op, x, encoding);
      case Op.Reshape _ -> dataMovementLowering.lowerReshape(x, shape);
      case Op.Permute(var axes) -> planBuilder.materializeValue(x).permute(axes);
      case Op.Slice(int axis, int from, int to) ->
          planBuilder.materializeValue(x).slice(axis, from, to);
      case Op.Concat(int axis) -> dataMovementLowering.lowerConcat(axis, operands, shape, encoding);
      case Op.Upsample(int factor) -> dataMovementLowering.lowerUpsample(factor, x, shape);
      case Op.Take(int axis) -> dataMovementLowering.lowerTake(axis, x, operands.get(1), shape);
      case Op.Conv _, Op.TransposedConv _, Op.BatchNorm _ -> fallbackLowering.get();
      case Op.Where _, Op.Gather _, Op.Scatter _, Op.TopK _ -> fallbackLowering.get();
      case Op.Input _, Op.Variable _, Op.Constant _, Op.Gradient _, Op.Range _, Op.Size _ ->
          throw new IllegalStateException(node.op() + " is a constant or an input");
      case Op.Nonzero _ -> throw new IllegalStateException("Nonzero has a dynamic shape");
    };
  }

  /// The arrays of `operands`; null unless all of them are constants.
  private static @Nullable List<HostTensor> findConstants(List<LoweredValue> operands) {
    return operands.stream().allMatch(ConstantValue.class::isInstance)
        ? operands.stream().map(operand -> ((ConstantValue) operand).hostTensor()).toList()
        : null;
  }

  /// Values have low precision from the first convolution to the last. Decoding runs in fp32.
  private TensorEncoding selectEncoding(int index, boolean isInputLowPrecision) {
    return isInputLowPrecision && nodesBeforeConvolutions.get(index)
        ? context.floatEncoding()
        : TensorEncoding.F32;
  }

  private LoweredValue lowerInput(String name, TensorEncoding floatEncoding) {
    InputSignature signature =
        requireNonNull(inputSignatures.get(name), () -> "no value for the input " + name);
    ArenaBuffer buffer =
        signature.kind() == InputSignature.InputKind.DEVICE_TENSOR
            ? new ArenaBuffer(0)
            : planBuilder.allocateView(signature.shape(), signature.encoding()).buffer();
    buffer.recordUse(0);
    StridedView view =
        new StridedView(buffer, 0, signature.shape(), signature.strides(), signature.encoding());
    inputViews.put(name, view);
    // A u8 input would make the first convolution quantize its weights.
    return signature.kind() == InputSignature.InputKind.IMAGE_BATCH
        ? dataMovementLowering.convertEncoding(view, floatEncoding)
        : view;
  }

  private StridedView lowerToInterpreter(
      Graph.Node node, List<LoweredValue> operands, List<Integer> shape) {
    List<StridedView> sources =
        operands.stream()
            .map(operand -> planBuilder.toRowMajor(operand, TensorEncoding.F32))
            .toList();
    StridedView target = planBuilder.allocateView(shape, TensorEncoding.F32);
    planBuilder.addJavaStep(
        () -> target.write(interpretNode(node, sources.stream().map(StridedView::read).toList())),
        Stream.concat(sources.stream(), Stream.of(target)).toList());
    return target;
  }

  private HostTensor interpretNode(Graph.Node node, List<HostTensor> operands) {
    return ReferenceInterpreter.evaluateOp(
        node.op(), node.inputs().stream().map(shapes::get).toList(), operands);
  }

  private LoweredValue getValue(int index) {
    return requireNonNull(values.get(index));
  }
}
