package org.lotuspick.onnx;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.FileFormatException;
import org.lotuspick.api.graph.ShapeInference;

/// An ONNX model that is self-contained and uses only standard operators, so that running it reads
/// no other file and loads no code.
///
/// @param content serialized anew, so that a runtime reads only the fields that were validated
/// @param inputs excluding those that have an initializer
public record ValidatedOnnxFile(
    byte[] content,
    Map<String, String> metadata,
    List<TensorSpec> inputs,
    List<TensorSpec> outputs) {
  private static final Set<String> STANDARD_DOMAINS = Set.of("", "ai.onnx");

  /// The declaration of an input or output.
  ///
  /// @param isFloat whether it is an fp32 or fp16 tensor
  /// @param shape with [ShapeInference#DYNAMIC] for symbolic dimensions
  public record TensorSpec(String name, boolean isFloat, List<Integer> shape) {}

  /// Reads and validates `file`.
  ///
  /// @throws BadInputException if `file` is unreadable, is not ONNX, or fails validation
  public static ValidatedOnnxFile read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      ModelProto model = parseModel(in);
      validateMessage(model);
      GraphProto graph = model.getGraph();
      Map<String, String> metadata = new HashMap<>();
      model.getMetadataPropsList().forEach(entry -> metadata.put(entry.getKey(), entry.getValue()));
      Set<String> initializerNames =
          graph.getInitializerList().stream().map(TensorProto::getName).collect(Collectors.toSet());
      return new ValidatedOnnxFile(
          model.toByteArray(),
          metadata,
          graph.getInputList().stream()
              .filter(input -> !initializerNames.contains(input.getName()))
              .map(ValidatedOnnxFile::toTensorSpec)
              .toList(),
          graph.getOutputList().stream().map(ValidatedOnnxFile::toTensorSpec).toList());
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  private static ModelProto parseModel(InputStream in) throws IOException {
    try {
      ModelProto model = DiscardUnknownFieldsParser.wrap(ModelProto.parser()).parseFrom(in);
      if (!model.hasGraph()) {
        throw new FileFormatException("not an ONNX file: it has no graph");
      }
      return model;
    } catch (InvalidProtocolBufferException e) {
      throw new FileFormatException("not an ONNX file, or truncated", e);
    }
  }

  /// Visits every nested message, since attributes and subgraphs contain tensors and nodes too.
  private static void validateMessage(Object value) throws FileFormatException {
    switch (value) {
      case TensorProto tensor -> {
        if (tensor.getDataLocation() == TensorProto.DataLocation.EXTERNAL
            || tensor.getExternalDataCount() > 0) {
          throw new FileFormatException(
              "the tensor '%s' refers to external data, which is never read; save the model as one file"
                  .formatted(tensor.getName()));
        }
      }
      case NodeProto node when !STANDARD_DOMAINS.contains(node.getDomain()) ->
          throw new FileFormatException(
              "the operator %s.%s is not standard ONNX, and custom operators are never loaded"
                  .formatted(node.getDomain(), node.getOpType()));
      case Message message -> {
        for (Object fieldValue : message.getAllFields().values()) {
          validateMessage(fieldValue);
        }
      }
      case List<?> elements -> {
        for (Object element : elements) {
          validateMessage(element);
        }
      }
      default -> {}
    }
  }

  private static TensorSpec toTensorSpec(ValueInfoProto valueInfo) {
    var type = valueInfo.getType().getTensorType();
    return new TensorSpec(
        valueInfo.getName(),
        type.getElemType() == DataType.FLOAT_VALUE || type.getElemType() == DataType.FLOAT16_VALUE,
        type.getShape().getDimList().stream()
            .map(dim ->
                dim.hasDimValue()
                    ? Math.clamp(dim.getDimValue(), ShapeInference.DYNAMIC, Integer.MAX_VALUE)
                    : ShapeInference.DYNAMIC)
            .toList());
  }
}
