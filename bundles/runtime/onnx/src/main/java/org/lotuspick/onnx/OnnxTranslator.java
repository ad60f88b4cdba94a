package org.lotuspick.onnx;

import static java.util.Objects.requireNonNull;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;

/// Translates each op to ONNX nodes. All values are floats, so indices and booleans are cast.
final class OnnxTranslator {
  private record ValueKey(int nodeIndex, boolean isFp16) {}

  private final Graph graph;
  private final Map<Integer, HostTensor> constants;
  private final List<List<Integer>> shapes;
  private final OnnxGraphBuilder builder = new OnnxGraphBuilder();
  private final Map<String, List<String>> dynamicAxisNames;
  private final BitSet fp16Nodes;
  private final Map<ValueKey, String> valueNames = new HashMap<>();
  private final int opset;

  /// @param constants the values of the nodes that are not to be translated
  OnnxTranslator(
      Graph graph,
      Map<Integer, HostTensor> constants,
      Map<String, List<String>> dynamicAxisNames,
      BitSet fp16Nodes) {
    this.graph = graph;
    this.dynamicAxisNames = dynamicAxisNames;
    this.fp16Nodes = fp16Nodes;
    this.constants = constants;
    shapes = graph.inferShapes(Map.of());
    boolean hasScatterMax =
        graph.nodes().stream()
            .anyMatch(node -> node.op() instanceof Op.Scatter op && op.fn() == Op.Scatter.Fn.MAX);
    opset = hasScatterMax ? 18 : 17;
  }

  /// The lowest sufficient opset version, since embedded boards keep old runtimes for years.
  int getOpset() {
    return opset;
  }

  GraphProto.Builder translateGraph() {
    BitSet requiredNodes = new BitSet();
    graph.outputs().values().forEach(requiredNodes::set);
    for (int i = requiredNodes.length() - 1; i >= 0; i = requiredNodes.previousSetBit(i - 1)) {
      if (!constants.containsKey(i)) {
        graph.nodes().get(i).inputs().forEach(requiredNodes::set);
      }
    }
    requiredNodes.stream().filter(i -> !constants.containsKey(i)).forEach(this::translateNode);
    graph
        .outputs()
        .forEach((name, nodeIndex) -> {
          builder.addOutputAlias(getValueName(nodeIndex, false), name);
          builder.graph.addOutput(createValueInfo(name, shapes.get(nodeIndex)));
        });
    return builder.graph;
  }

  /// The number of leading inputs whose values `node` reads. Of the others it reads only the shape.
  static int countDataInputs(Graph.Node node) {
    return switch (node.op()) {
      case Op.Range _, Op.Size _ -> 0;
      case Op.Reshape _ -> 1;
      default -> node.inputs().size();
    };
  }

  private void translateNode(int nodeIndex) {
    Graph.Node node = graph.nodes().get(nodeIndex);
    String[] inputs = new String[node.inputs().size()];
    for (int i = 0; i < inputs.length; i++) {
      int input = node.inputs().get(i);
      inputs[i] = getValueName(input, fp16Nodes.get(i < countDataInputs(node) ? nodeIndex : input));
    }
    valueNames.put(
        new ValueKey(nodeIndex, fp16Nodes.get(nodeIndex)),
        translateOp(node.op(), inputs, shapes.get(nodeIndex)));
  }

  /// The name of a node's value in the given precision. Adds a constant or a cast on first use.
  private String getValueName(int nodeIndex, boolean isFp16) {
    HostTensor constant = constants.get(nodeIndex);
    return valueNames.computeIfAbsent(
        new ValueKey(nodeIndex, isFp16),
        _ -> {
          if (constant != null) {
            return isFp16 ? builder.addFp16Constant(constant) : builder.addFloatConstant(constant);
          }
          String sourceName = requireNonNull(valueNames.get(new ValueKey(nodeIndex, !isFp16)));
          return builder.addCast(sourceName, isFp16 ? DataType.FLOAT16 : DataType.FLOAT);
        });
  }

  /// @param shape the shape of the op's output
  private String translateOp(Op op, String[] inputs, List<Integer> shape) {
    String x = inputs.length == 0 ? "" : inputs[0];
    return switch (op) {
      case Op.Input input -> {
        builder.graph.addInput(createValueInfo(input.name(), shape));
        yield input.name();
      }
      case Op.Constant constant -> {
        HostTensor value = HostTensor.createZeros(shape);
        for (int i = 0; i < value.values().length; i++) {
          value.values()[i] = constant.values().get(i).floatValue();
        }
        yield builder.addFloatConstant(value);
      }
      case Op.Variable _, Op.Gradient _ ->
          throw new IllegalArgumentException(op + " has no constant value");
      case Op.Unary(var fn) -> translateUnary(fn, x);
      case Op.Binary(var fn) -> translateBinary(fn, inputs);
      case Op.Where _ ->
          builder.addNode("Where", builder.addCast(x, DataType.BOOL), inputs[1], inputs[2]);
      case Op.Reduce(var fn, var axes) ->
          fn == Op.Reduce.Fn.SUM || opset >= 18
              ? builder.addNode("Reduce" + capitalizeName(fn), x, builder.addInt64Vector(axes))
              : builder.addNode("Reduce" + capitalizeName(fn), Map.of("axes", axes), x);
      case Op.Softmax(int axis, boolean isLog) ->
          builder.addNode(isLog ? "LogSoftmax" : "Softmax", Map.of("axis", axis), inputs);
      case Op.Reshape reshape ->
          builder.addNode("Reshape", x, addReshapeSizes(reshape, inputs, shape));
      case Op.Permute(var axes) -> builder.addNode("Transpose", Map.of("perm", axes), inputs);
      case Op.Slice(int axis, int from, int to) ->
          builder.addNode("Slice", x, addVector(from), addVector(to), addVector(axis));
      case Op.Concat(int axis) -> builder.addNode("Concat", Map.of("axis", axis), inputs);
      case Op.Take(int axis) ->
          builder.addNode("Gather", Map.of("axis", axis), x, castToInt64(inputs[1]));
      case Op.Gather(int axis) ->
          builder.addNode(
              "GatherElements",
              Map.of("axis", axis),
              addBroadcast(x, inputs[1], axis, shape.size()),
              addBroadcast(castToInt64(inputs[1]), x, axis, shape.size()));
      case Op.Scatter(int axis, var fn) -> {
        var attributes = Map.of("axis", axis, "reduction", fn.name().toLowerCase(Locale.ROOT));
        String indices =
            builder.addNode("Expand", castToInt64(inputs[1]), builder.addNode("Shape", inputs[2]));
        yield builder.addNode("ScatterElements", attributes, x, indices, inputs[2]);
      }
      case Op.TopK(int axis, int count) -> {
        // A small input may have fewer candidates than an NMS-free export selects.
        String k = builder.addNode("Min", addVector(count), addSizeLookup(x, addVector(axis)));
        yield castToFloat(builder.addNode("TopK", Map.of("axis", axis), x, k));
      }
      case Op.Nonzero _ ->
          castToFloat(builder.addNode("Squeeze", builder.addNode("NonZero", inputs), addVector(0)));
      case Op.Range(int axis) -> {
        String start = builder.addInt64Scalar(0);
        String limit = addSizeLookup(x, builder.addInt64Scalar(axis));
        yield castToFloat(builder.addNode("Range", start, limit, builder.addInt64Scalar(1)));
      }
      case Op.Size(int axis) -> castToFloat(addSizeLookup(x, builder.addInt64Scalar(axis)));
      case Op.MatMul _ -> builder.addNode("MatMul", inputs);
      case Op.Conv(int stride, int padding, int groupCount) ->
          addWindowNode("Conv", stride, padding, Map.of("group", groupCount), inputs);
      case Op.TransposedConv(int stride, int padding) ->
          addWindowNode("ConvTranspose", stride, padding, Map.of(), inputs);
      case Op.BatchNorm norm ->
          builder.addNode("BatchNormalization", Map.of("epsilon", (float) norm.epsilon()), inputs);
      case Op.MaxPool(int size, int stride, int padding) ->
          addWindowNode("MaxPool", stride, padding, Map.of("kernel_shape", List.of(size, size)), x);
      case Op.Upsample(int factor) -> {
        HostTensor scales = new HostTensor(List.of(4), new float[] {1, 1, factor, factor});
        var modes = Map.of("coordinate_transformation_mode", "asymmetric", "nearest_mode", "floor");
        yield builder.addNode("Resize", modes, x, "", builder.addFloatConstant(scales));
      }
      case Op.Quantize(double step, int zeroPoint) -> {
        String scaleName = builder.addFloatConstant(HostTensor.ofScalar(step));
        String zeroPointName = builder.addUint8Scalar(zeroPoint);
        String quantized = builder.addNode("QuantizeLinear", x, scaleName, zeroPointName);
        yield builder.addNode("DequantizeLinear", quantized, scaleName, zeroPointName);
      }
    };
  }

  private String translateUnary(Op.Unary.Fn fn, String x) {
    return switch (fn) {
      case NEGATE -> builder.addNode("Neg", x);
      case SILU -> builder.addNode("Mul", x, builder.addNode("Sigmoid", x));
      case HARD_SWISH -> builder.addNode("HardSwish", x);
      case DETACH -> x;
      case ABS, FLOOR, SQRT, EXP, LOG, ATAN, TANH, SIGMOID, SOFTPLUS, RELU ->
          builder.addNode(capitalizeName(fn), x);
    };
  }

  private String translateBinary(Op.Binary.Fn fn, String[] inputs) {
    return switch (fn) {
      case ADD, MIN, MAX -> builder.addNode(capitalizeName(fn), inputs);
      case SUBTRACT -> builder.addNode("Sub", inputs);
      case MULTIPLY -> builder.addNode("Mul", inputs);
      case DIVIDE -> builder.addNode("Div", inputs);
      case POWER -> builder.addNode("Pow", inputs);
      case LESS, EQUAL -> castToFloat(builder.addNode(capitalizeName(fn), inputs));
    };
  }

  /// The target shape of a reshape. Only dynamic dimensions are read at run time.
  private String addReshapeSizes(Op.Reshape op, String[] inputs, List<Integer> shape) {
    if (Collections.frequency(shape, ShapeInference.DYNAMIC) <= 1) {
      return builder.addInt64Vector(shape);
    }
    String[] sizeNames = new String[shape.size()];
    for (int i = 0, copiedDimCount = 0; i < sizeNames.length; i++) {
      boolean isCopiedDim = op.sizes().get(i) == 0;
      sizeNames[i] =
          isCopiedDim && shape.get(i) == ShapeInference.DYNAMIC
              ? addSizeLookup(inputs[1 + copiedDimCount], addVector(op.axes().get(copiedDimCount)))
              : addVector(shape.get(i));
      copiedDimCount += isCopiedDim ? 1 : 0;
    }
    return builder.addNode("Concat", Map.of("axis", 0), sizeNames);
  }

  /// Broadcasts `valueName` against `otherName` on every axis except `axis`.
  private String addBroadcast(String valueName, String otherName, int axis, int rank) {
    List<Integer> maxSizes = new ArrayList<>(Collections.nCopies(rank, Integer.MAX_VALUE));
    maxSizes.set(axis, 1);
    String otherShape = builder.addNode("Shape", otherName);
    String shape = builder.addNode("Min", otherShape, builder.addInt64Vector(maxSizes));
    return builder.addNode("Expand", valueName, shape);
  }

  private String addSizeLookup(String valueName, String axis) {
    return builder.addNode("Gather", builder.addNode("Shape", valueName), axis);
  }

  private String addVector(int element) {
    return builder.addInt64Vector(List.of(element));
  }

  private String castToInt64(String valueName) {
    return builder.addCast(valueName, DataType.INT64);
  }

  private String castToFloat(String valueName) {
    return builder.addCast(valueName, DataType.FLOAT);
  }

  private String addWindowNode(
      String opType, int stride, int padding, Map<String, ?> extraAttributes, String... inputs) {
    Map<String, Object> attributes = new HashMap<>(extraAttributes);
    attributes.put("strides", List.of(stride, stride));
    attributes.put("pads", Collections.nCopies(4, padding));
    return builder.addNode(opType, attributes, inputs);
  }

  private static String capitalizeName(Enum<?> fn) {
    return fn.name().charAt(0) + fn.name().substring(1).toLowerCase(Locale.ROOT);
  }

  private ValueInfoProto.Builder createValueInfo(String name, List<Integer> shape) {
    ValueInfoProto.Builder valueInfo = ValueInfoProto.newBuilder().setName(name);
    var type = valueInfo.getTypeBuilder().getTensorTypeBuilder().setElemType(DataType.FLOAT_VALUE);
    var dims = type.getShapeBuilder();
    List<String> axisNames = dynamicAxisNames.getOrDefault(name, List.of());
    for (int i = 0; i < shape.size(); i++) {
      if (shape.get(i) == ShapeInference.DYNAMIC) {
        dims.addDimBuilder().setDimParam(i < axisNames.size() ? axisNames.get(i) : name + "_" + i);
      } else {
        dims.addDimBuilder().setDimValue(shape.get(i));
      }
    }
    return valueInfo;
  }
}
