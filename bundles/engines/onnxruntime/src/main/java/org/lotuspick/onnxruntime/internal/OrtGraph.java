package org.lotuspick.onnxruntime.internal;

import static java.util.Objects.requireNonNull;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.lotuspick.api.engine.CompiledGraph;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.api.vision.Image;

/// One model that ONNX Runtime has loaded. Its inputs and outputs are fp32 or fp16 tensors.
final class OrtGraph implements CompiledGraph {
  private record OrtTensor(OnnxTensor tensor) implements InputValue.DeviceTensor {}

  private final OrtEnvironment environment;
  private final OrtSession session;
  private final Function<OrtException, RuntimeException> errorMapper;
  private final Map<String, TensorInfo> inputInfos = new LinkedHashMap<>();

  OrtGraph(
      OrtEnvironment environment,
      OrtSession session,
      Function<OrtException, RuntimeException> errorMapper)
      throws OrtException {
    this.environment = environment;
    this.session = session;
    this.errorMapper = errorMapper;
    session
        .getInputInfo()
        .forEach((name, info) -> inputInfos.put(name, (TensorInfo) info.getInfo()));
  }

  /// The message of `exception` on one line.
  static String formatError(OrtException exception) {
    return String.valueOf(exception.getMessage())
        .replaceFirst("^Error code - \\w+ - message: ", "")
        .strip()
        .replaceAll("\\s+", " ");
  }

  String getFirstInputName() {
    return inputInfos.keySet().iterator().next();
  }

  /// The batch size that the first input requires, or 1 if it is dynamic.
  int getBatchSize() {
    return (int) Math.max(1, inputInfos.values().iterator().next().getShape()[0]);
  }

  List<String> listOutputNames() {
    return List.copyOf(session.getOutputNames());
  }

  @Override
  public GraphOutputs run(Map<String, ? extends InputValue> inputs) {
    List<OnnxTensor> createdTensors = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      Map<String, OnnxTensor> tensors = new HashMap<>();
      for (Map.Entry<String, TensorInfo> entry : inputInfos.entrySet()) {
        String name = entry.getKey();
        InputValue value = requireNonNull(inputs.get(name), () -> "no value for the input " + name);
        if (value instanceof OrtTensor(OnnxTensor tensor)) {
          tensors.put(name, tensor);
        } else {
          HostTensor hostTensor =
              value instanceof InputValue.ImageBatch(var images)
                  ? toHostTensor(images)
                  : (HostTensor) value;
          createdTensors.add(createTensor(hostTensor, entry.getValue().type, arena));
          tensors.put(name, createdTensors.getLast());
        }
      }
      return new OrtOutputs(session.run(tensors));
    } catch (OrtException e) {
      throw errorMapper.apply(e);
    } finally {
      createdTensors.forEach(OnnxTensor::close);
    }
  }

  void close() {
    try {
      session.close();
    } catch (OrtException e) {
      throw errorMapper.apply(e);
    }
  }

  /// The tensor is a view of memory in `arena`; ONNX Runtime's own copy would be freed only by GC.
  private OnnxTensor createTensor(HostTensor tensor, OnnxJavaType type, Arena arena)
      throws OrtException {
    float[] values = tensor.values();
    ByteBuffer buffer =
        arena
            .allocate((long) type.size * values.length, Float.BYTES)
            .asByteBuffer()
            .order(ByteOrder.nativeOrder());
    if (type == OnnxJavaType.FLOAT16) {
      for (int i = 0; i < values.length; i++) {
        buffer.putShort(Short.BYTES * i, Float.floatToFloat16(values[i]));
      }
    } else {
      buffer.asFloatBuffer().put(values);
    }
    return OnnxTensor.createTensor(
        environment, buffer, tensor.shape().stream().mapToLong(size -> size).toArray(), type);
  }

  private static HostTensor toHostTensor(List<Image> images) {
    Image firstImage = images.getFirst();
    HostTensor tensor =
        HostTensor.createZeros(List.of(images.size(), 3, firstImage.height(), firstImage.width()));
    float[] values = tensor.values();
    int index = 0;
    for (Image image : images) {
      byte[] rgb = image.rgb();
      for (int channel = 0; channel < 3; channel++) {
        for (int offset = channel; offset < rgb.length; offset += 3) {
          values[index++] = Byte.toUnsignedInt(rgb[offset]) / 255f;
        }
      }
    }
    return tensor;
  }

  private record OrtOutputs(OrtSession.Result result) implements GraphOutputs {
    @Override
    public HostTensor readOutput(String outputName) {
      OnnxTensor tensor = getDeviceTensor(outputName).tensor();
      HostTensor hostTensor =
          HostTensor.createZeros(
              Arrays.stream(tensor.getInfo().getShape()).mapToObj(Math::toIntExact).toList());
      if (hostTensor.values().length > 0) {
        tensor.getFloatBuffer().get(hostTensor.values());
      }
      return hostTensor;
    }

    @Override
    public OrtTensor getDeviceTensor(String outputName) {
      return new OrtTensor((OnnxTensor) result.get(outputName).orElseThrow());
    }

    @Override
    public void close() {
      result.close();
    }
  }
}
