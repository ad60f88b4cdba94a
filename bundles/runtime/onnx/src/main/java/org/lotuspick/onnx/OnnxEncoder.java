package org.lotuspick.onnx;

import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Graph;

/// Serializes a graph that computes no gradient as an ONNX model. Its inputs and outputs are fp32.
///
/// @param metadata stored as strings
/// @param dynamicAxisNames by input or output name; axes with the same name must have the same size
/// @param usesFp16 whether the convolutions, and the ops between them, compute in fp16
public record OnnxEncoder(
    String name,
    Map<String, Object> metadata,
    Map<String, List<String>> dynamicAxisNames,
    boolean usesFp16) {
  /// The version of ONNX's file format that came with opsets 17 and 18.
  private static final int IR_VERSION = 8;

  /// Returns `graph` as the bytes of an ONNX file.
  ///
  /// @param constants by node index, the values of the nodes that are stored instead of computed;
  ///   every variable must be one of them, or be read only through them
  public byte[] encodeGraph(Graph graph, Map<Integer, HostTensor> constants) {
    BitSet fp16Nodes = usesFp16 ? Fp16Policy.selectNodes(graph, constants) : new BitSet();
    OnnxTranslator translator = new OnnxTranslator(graph, constants, dynamicAxisNames, fp16Nodes);
    ModelProto.Builder modelProto =
        ModelProto.newBuilder()
            .setIrVersion(IR_VERSION)
            .setProducerName("LotusPick")
            .addOpsetImport(OperatorSetIdProto.newBuilder().setVersion(translator.getOpset()))
            .setGraph(translator.translateGraph().setName(name));
    metadata.forEach((key, value) ->
        modelProto.addMetadataProps(
            StringStringEntryProto.newBuilder().setKey(key).setValue(value.toString())));
    return modelProto.build().toByteArray();
  }
}
