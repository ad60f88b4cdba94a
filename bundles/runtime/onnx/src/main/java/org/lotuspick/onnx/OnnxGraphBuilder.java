package org.lotuspick.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.lotuspick.api.engine.HostTensor;

/// Adds nodes and constants to an ONNX graph. Each method returns the name of the new value.
final class OnnxGraphBuilder {
  final GraphProto.Builder graph = GraphProto.newBuilder();

  String addNode(String opType, String... inputs) {
    return addNode(opType, Map.of(), inputs);
  }

  /// @param attributes integers, integer lists, floats and strings
  String addNode(String opType, Map<String, ?> attributes, String... inputs) {
    String name = opType + "_" + graph.getNodeCount();
    NodeProto.Builder node =
        graph.addNodeBuilder().setName(name).setOpType(opType).addAllInput(List.of(inputs));
    if (opType.equals("TopK")) {
      node.addOutput(name + "_values");
    }
    node.addOutput(name);
    new TreeMap<>(attributes)
        .forEach((key, value) -> node.addAttribute(createAttribute(key, value)));
    return name;
  }

  /// Adds an `Identity` node that exposes `valueName` as `outputName`.
  void addOutputAlias(String valueName, String outputName) {
    addNode("Identity", valueName);
    graph.getNodeBuilder(graph.getNodeCount() - 1).setOutput(0, outputName);
  }

  String addCast(String valueName, DataType type) {
    return addNode("Cast", Map.of("to", type.getNumber()), valueName);
  }

  String addFloatConstant(HostTensor hostTensor) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Float.BYTES * hostTensor.values().length)
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(hostTensor.values());
    return addInitializer(DataType.FLOAT, hostTensor.shape())
        .setRawData(ByteString.copyFrom(bytes))
        .getName();
  }

  String addFp16Constant(HostTensor hostTensor) {
    ByteBuffer bytes =
        ByteBuffer.allocate(Short.BYTES * hostTensor.values().length)
            .order(ByteOrder.LITTLE_ENDIAN);
    for (float value : hostTensor.values()) {
      bytes.putShort(Float.floatToFloat16(value));
    }
    return addInitializer(DataType.FLOAT16, hostTensor.shape())
        .setRawData(ByteString.copyFrom(bytes.flip()))
        .getName();
  }

  String addInt64Vector(List<Integer> values) {
    return addInitializer(DataType.INT64, List.of(values.size()))
        .addAllInt64Data(toLongs(values))
        .getName();
  }

  String addInt64Scalar(int value) {
    return addInitializer(DataType.INT64, List.of()).addInt64Data(value).getName();
  }

  String addUint8Scalar(int value) {
    return addInitializer(DataType.UINT8, List.of()).addInt32Data(value).getName();
  }

  private TensorProto.Builder addInitializer(DataType type, List<Integer> shape) {
    String name = "constant_" + graph.getInitializerCount();
    return graph
        .addInitializerBuilder()
        .setName(name)
        .setDataType(type.getNumber())
        .addAllDims(toLongs(shape));
  }

  private static AttributeProto.Builder createAttribute(String name, Object value) {
    AttributeProto.Builder attribute = AttributeProto.newBuilder().setName(name);
    return switch (value) {
      case Integer intValue -> attribute.setType(AttributeType.INT).setI(intValue);
      case Float floatValue -> attribute.setType(AttributeType.FLOAT).setF(floatValue);
      case List<?> list -> attribute.setType(AttributeType.INTS).addAllInts(toLongs(list));
      default ->
          attribute.setType(AttributeType.STRING).setS(ByteString.copyFromUtf8(value.toString()));
    };
  }

  private static List<Long> toLongs(List<?> numbers) {
    return numbers.stream().map(number -> ((Number) number).longValue()).toList();
  }
}
