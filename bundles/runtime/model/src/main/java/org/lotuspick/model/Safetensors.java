package org.lotuspick.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.lotuspick.api.engine.HostTensor;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/// The safetensors format: the header length, the JSON header, then little-endian tensor data.
public final class Safetensors {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .build();

  /// The supported data types.
  public enum Type {
    F16(2),
    F32(4);

    private final int byteSize;

    Type(int byteSize) {
      this.byteSize = byteSize;
    }

    /// Decodes all remaining elements of the little-endian buffer `dataBuffer`.
    public float[] decode(ByteBuffer dataBuffer) {
      float[] values = new float[dataBuffer.remaining() / byteSize];
      for (int i = 0; i < values.length; i++) {
        values[i] =
            this == F16 ? Float.float16ToFloat(dataBuffer.getShort()) : dataBuffer.getFloat();
      }
      return values;
    }
  }

  private record Entry(
      Type dtype, List<Integer> shape, @JsonProperty("data_offsets") List<Integer> offsets) {}

  private Safetensors() {}

  /// Lossless: a tensor is stored as fp16 only if fp16 represents all its values exactly.
  public static byte[] encode(Map<String, HostTensor> tensors) {
    Map<String, Entry> header = new LinkedHashMap<>();
    int endOffset = 0;
    for (Map.Entry<String, HostTensor> tensor : new TreeMap<>(tensors).entrySet()) {
      float[] values = tensor.getValue().values();
      Type type =
          IntStream.range(0, values.length).allMatch(i -> roundToFloat16(values[i]) == values[i])
              ? Type.F16
              : Type.F32;
      int startOffset = endOffset;
      endOffset = Math.addExact(endOffset, values.length * type.byteSize);
      header.put(
          tensor.getKey(),
          new Entry(type, tensor.getValue().shape(), List.of(startOffset, endOffset)));
    }
    byte[] headerJson = JSON.writeValueAsBytes(header);
    ByteBuffer out =
        ByteBuffer.allocate(Long.BYTES + headerJson.length + endOffset)
            .order(ByteOrder.LITTLE_ENDIAN);
    out.putLong(headerJson.length).put(headerJson);
    header.forEach((name, entry) -> {
      for (float value : requireNonNull(tensors.get(name)).values()) {
        if (entry.dtype() == Type.F16) {
          out.putShort(Float.floatToFloat16(value));
        } else {
          out.putFloat(value);
        }
      }
    });
    return out.array();
  }

  public static Map<String, HostTensor> decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int headerLength = (int) Objects.checkIndex(in.getLong(0), bytes.length - Long.BYTES + 1L);
    Map<String, Entry> header =
        JSON.readValue(
            bytes, Long.BYTES, headerLength, new TypeReference<LinkedHashMap<String, Entry>>() {});
    Map<String, HostTensor> tensors = new LinkedHashMap<>();
    header.forEach((name, entry) -> {
      int startOffset = entry.offsets().get(0);
      ByteBuffer dataBuffer =
          in.slice(Long.BYTES + headerLength + startOffset, entry.offsets().get(1) - startOffset)
              .order(ByteOrder.LITTLE_ENDIAN);
      tensors.put(name, new HostTensor(entry.shape(), entry.dtype().decode(dataBuffer)));
    });
    return tensors;
  }

  /// The nearest value that fp16 represents.
  public static float roundToFloat16(float value) {
    return Float.float16ToFloat(Float.floatToFloat16(value));
  }
}
