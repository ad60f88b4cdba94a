package org.lotuspick.torch.internal;

import ai.djl.Device;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.vision.Image;

/// Copies tensors between the JVM and a session's device.
///
/// An array created from a Java buffer does not own its memory, nor do its views and the tensors
/// that autograd saves. Each upload therefore runs a script whose result libtorch owns.
final class TensorTransfers {
  private final ScriptRunner runner;
  private final TorchScriptModule floatUploadScript;
  private final TorchScriptModule imageUploadScript;

  TensorTransfers(ScriptRunner runner, ExecutionConfig config) {
    this.runner = runner;
    floatUploadScript = runner.loadScript(generateFloatUpload(config));
    imageUploadScript = runner.loadScript(generateImageUpload(config));
  }

  static List<String> generateFloatUpload(ExecutionConfig config) {
    String tensor = config.cuda() ? TorchScriptOps.copyToGpu("a[1]") : "torch.clone(a[1])";
    return List.of("return [%s]".formatted(tensor));
  }

  /// Uploads uint8, batch x height x width x 3, which is a quarter of the size of float32.
  static List<String> generateImageUpload(ExecutionConfig config) {
    String bytes = config.cuda() ? TorchScriptOps.copyToGpu("a[1]") : "a[1]";
    String images = "torch.permute(%s, [0, 3, 1, 2])".formatted(bytes);
    String floatExpression =
        config.bf16() ? TorchScriptOps.castToBf16(images) : TorchScriptOps.castToFloat32(images);
    return List.of("return [torch.div_(%s, 255.0)]".formatted(floatExpression));
  }

  NDArray uploadTensor(NDManager resultManager, HostTensor hostTensor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment values = arena.allocateFrom(ValueLayout.JAVA_FLOAT, hostTensor.values());
      Shape shape = new Shape(hostTensor.shape().stream().mapToLong(size -> size).toArray());
      return uploadBuffer(resultManager, floatUploadScript, values, shape, DataType.FLOAT32);
    }
  }

  NDArray uploadImages(NDManager resultManager, List<Image> images) {
    Image firstImage = images.getFirst();
    long bytesPerImage = firstImage.rgb().length;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment pixels = arena.allocate(bytesPerImage * images.size());
      for (int i = 0; i < images.size(); i++) {
        MemorySegment rgb = MemorySegment.ofArray(images.get(i).rgb());
        pixels.asSlice(i * bytesPerImage, bytesPerImage).copyFrom(rgb);
      }
      Shape shape = new Shape(images.size(), firstImage.height(), firstImage.width(), 3);
      return uploadBuffer(resultManager, imageUploadScript, pixels, shape, DataType.UINT8);
    }
  }

  HostTensor downloadTensor(NDArray array) {
    runner.addCounters(new EngineSession.Counters(0, 1));
    List<Integer> shape =
        Arrays.stream(array.getShape().getShape()).mapToObj(Math::toIntExact).toList();
    // On a GPU, DJL attaches its host copy to the array's manager, which may be the session's.
    try (NDManager temporaryManager = array.getManager().newSubManager()) {
      temporaryManager.tempAttachAll(array);
      return new HostTensor(
          shape,
          array.isEmpty() ? new float[0] : array.toType(DataType.FLOAT32, false).toFloatArray());
    }
  }

  private NDArray uploadBuffer(
      NDManager resultManager,
      TorchScriptModule script,
      MemorySegment sourceSegment,
      Shape shape,
      DataType type) {
    try (NDManager hostManager = resultManager.newSubManager(Device.cpu())) {
      NDArray bufferView =
          hostManager.create(
              sourceSegment.asByteBuffer().order(ByteOrder.nativeOrder()), shape, type);
      // Not in inference mode, whose tensors cannot be saved for the backward pass.
      return runner
          .runScript(script, resultManager, List.of(bufferView), EngineSession.ExecutionMode.UPDATE)
          .getFirst();
    }
  }
}
