package org.lotuspick.pytorchimport.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.HostTensor;

class TorchFileTest {
  @TempDir Path directory;

  private Path writeCheckpoint(String pickle, float... storage) throws IOException {
    Path file = directory.resolve("made.pt");
    ByteBuffer storageBytes =
        ByteBuffer.allocate(4 * storage.length).order(ByteOrder.LITTLE_ENDIAN);
    storageBytes.asFloatBuffer().put(storage);
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.putNextEntry(new ZipEntry("made/data.pkl"));
      zip.write(pickle.getBytes(StandardCharsets.ISO_8859_1));
      zip.putNextEntry(new ZipEntry("made/data/0"));
      zip.write(storageBytes.array());
    }
    return file;
  }

  @Test
  void recordsCallWithoutExecutingIt() throws IOException {
    Path file = writeCheckpoint("cos\nmkdir\n(Vmade-by-pickle\ntR.");

    PickleObjectStub callStub = TorchFile.read(file, (_, root) -> (PickleObjectStub) root);

    assertThat(callStub.qualifiedName).isEqualTo("os.mkdir");
    assertThat(callStub.arguments).isEqualTo(List.of("made-by-pickle"));
    assertThatThrownBy(() -> TorchFile.read(file, YoloCheckpoint::read))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("made.pt: not a YOLO checkpoint");
  }

  @Test
  void rejectsOversizedStringBeforeReading() throws IOException {
    Path file = writeCheckpoint("X\177\177\177\177.");

    assertThatThrownBy(() -> TorchFile.read(file, (_, root) -> String.valueOf(root)))
        .isInstanceOf(BadInputException.class)
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void readsTensorWithOffsetAndStrides() throws IOException {
    Path file =
        writeCheckpoint(
            "ctorch._utils\n_rebuild_tensor_v2\n((Vstorage\nctorch\nFloatStorage\nV0\nVcpu\nI7\ntQI1\n(I2\nI3\nt(I1\nI2\nttR.",
            9,
            1,
            2,
            3,
            4,
            5,
            6);

    HostTensor tensor =
        TorchFile.read(file, (torchFile, root) -> torchFile.readTensor((PickleObjectStub) root));

    assertThat(tensor.values()).containsExactly(1, 3, 5, 2, 4, 6);
  }

  /// A pickled module with the attributes in `state`, and one child if `childName` is not empty.
  private static String pickleModule(String type, String state, String childName, String child) {
    String children = childName.isEmpty() ? "" : "V" + childName + "\n" + child;
    return "cnn\n%s\n)R(%sV_modules\n(%sddb".formatted(type, state, children);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "11 | Upsample | Vmode;Vbilinear; | Upsample.mode of model.11 is bilinear",
        "15 | Upsample | Vscale_factor;F4.0; | scale_factor of model.15 is 4",
        "11 | SiLU | '' | type of model.11 is SiLU",
        "12 | Concat | Vf;(I-1;I5;l | f of model.12 is [-1, 5]",
        "16 | Concat | Vd;I2; | Concat.d of model.16 is 2",
        "1 | Conv2d | Vstride;(I2;I1;t | stride of model.1 is [2, 1]",
        "2 | Conv2d | Vdilation;(I2;I2;t | dilation of model.2 is 2",
        "2 | Conv2d | Vkernel_size;I3;Vpadding;I0; | padding of model.2 is 0",
        "0 | Conv2d | Vpadding_mode;Vreflect; | padding_mode of model.0 is reflect",
        "4 | BatchNorm2d | Veps;F1e-05; | eps of model.4 is 0.00001",
        "9 | MaxPool2d | Vkernel_size;I7; | kernel_size of model.9 is 7",
        "4 | CBAM | '' | model.4 is a nn.CBAM",
        "25 | Concat | '' | model.25 is an extra Concat",
        "9 | SPPF | Vn;I2; | SPPF.n of model.9 is 2",
        "13 | Bottleneck | Vadd;I01; | add of model.13 is true",
        "11 | Upsample | Vmode;Vnearest;Vscale_factor;F2.0;Vsize;NVf;I10; | it contains no class names",
        "12 | Concat | Vf;(I-1;I-6;l | it contains no class names"
      })
  void rejectsUnsupportedLayerAttribute(
      String layerIndex, String type, String state, String expectedMessage) throws IOException {
    String module = pickleModule(type, state.replace(';', '\n'), "", "");
    String modelPickle =
        pickleModule("Model", "", "model", pickleModule("Sequential", "", layerIndex, module));
    Path file = writeCheckpoint("(Vmodel\n" + modelPickle + "d.");

    assertThatThrownBy(() -> TorchFile.read(file, YoloCheckpoint::read))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @ParameterizedTest
  @CsvSource({
    "Conv, bn, norm",
    "C3, m.1, unit1",
    "SPPF, cv2, leave",
    "Proto, cv2, refine",
    "C3k2, m.0.1, chain0.psa",
    "Detect, m.2, p5",
    "Segment26, one2one_cv3.1.1.0, p4.class.second-depthwise",
    "C3, m.0.attention,",
  })
  void mapsSubmodulesToPathSegments(
      String parentType, String submoduleName, String expectedSegment) {
    assertThat(ModuleNames.mapSubmodule(parentType, submoduleName))
        .isEqualTo(Optional.ofNullable(expectedSegment));
  }

  @Test
  void ignoresItemsOfDictAndListSubclasses() throws IOException {
    Path file =
        writeCheckpoint(
            "(ccollections\ndefaultdict\n)RVa\nI1\ns(Vb\nI2\nuccollections\ndeque\n)RI3\na(I4\ne]I5\na(I6\nI7\nel.");

    List<?> values = TorchFile.read(file, (_, root) -> (List<?>) root);

    assertThat(values).hasSize(3).last().isEqualTo(List.of(5, 6, 7));
  }
}
