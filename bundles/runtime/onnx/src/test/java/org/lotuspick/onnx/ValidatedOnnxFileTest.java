package org.lotuspick.onnx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.StringStringEntryProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lotuspick.api.BadInputException;

final class ValidatedOnnxFileTest {
  private static final TensorProto EXTERNAL_TENSOR =
      TensorProto.newBuilder()
          .setName("weight")
          .setDataLocation(TensorProto.DataLocation.EXTERNAL)
          .addExternalData(
              StringStringEntryProto.newBuilder().setKey("location").setValue("weights.bin"))
          .build();

  @TempDir Path directory;
  private final ModelProto.Builder model =
      ModelProto.newBuilder().setGraph(GraphProto.getDefaultInstance());

  @Test
  void rejectsExternalInitializer() {
    model.getGraphBuilder().addInitializer(EXTERNAL_TENSOR);

    assertInputRejected(model.build().toByteArray(), "'weight' refers to external data");
  }

  @Test
  void rejectsExternalTensorInAttributeOfSubgraph() {
    model
        .getGraphBuilder()
        .addNodeBuilder()
        .addAttributeBuilder()
        .getGBuilder()
        .addNodeBuilder()
        .addAttributeBuilder()
        .setT(EXTERNAL_TENSOR);

    assertInputRejected(model.build().toByteArray(), "external data");
  }

  @Test
  void rejectsCustomOperatorInFunction() {
    model.addFunctionsBuilder().addNodeBuilder().setDomain("com.example").setOpType("Custom");

    assertInputRejected(model.build().toByteArray(), "com.example.Custom is not standard ONNX");
  }

  @Test
  void rejectsOtherContent() {
    assertInputRejected(new byte[0], "not an ONNX file");
    assertInputRejected(new byte[] {0x3a, 0x7f}, "not an ONNX file");
  }

  @Test
  void dropsFieldsThatItCannotValidate() throws IOException {
    byte[] knownFields = model.build().toByteArray();
    // Field 15, which the schema does not define, with the value 1.
    byte[] content = Arrays.copyOf(knownFields, knownFields.length + 2);
    content[knownFields.length] = 15 << 3;
    content[knownFields.length + 1] = 1;

    assertThat(ValidatedOnnxFile.read(Files.write(directory.resolve("a.onnx"), content)).content())
        .isEqualTo(knownFields);
  }

  private void assertInputRejected(byte[] content, String expectedMessage) {
    assertThatThrownBy(
            () -> ValidatedOnnxFile.read(Files.write(directory.resolve("a.onnx"), content)))
        .isExactlyInstanceOf(BadInputException.class)
        .hasMessageContainingAll("a.onnx", expectedMessage);
  }
}
