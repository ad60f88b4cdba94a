package org.lotuspick.it.networks;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;

/// An exported model, run with ONNX Runtime.
record OnnxFile(byte[] bytes) {
  Map<String, HostTensor> run(Map<String, HostTensor> inputs) throws OrtException {
    Map<String, OnnxTensor> inputTensors = new HashMap<>();
    try (OrtSession session = openSession()) {
      for (String name : session.getInputNames()) {
        HostTensor input = requireNonNull(inputs.get(name));
        inputTensors.put(
            name,
            OnnxTensor.createTensor(
                OrtEnvironment.getEnvironment(),
                FloatBuffer.wrap(input.values()),
                input.shape().stream().mapToLong(size -> size).toArray()));
      }
      Map<String, HostTensor> outputs = new LinkedHashMap<>();
      try (OrtSession.Result results = session.run(inputTensors)) {
        results.forEach(
            result -> outputs.put(result.getKey(), toHostTensor((OnnxTensor) result.getValue())));
      }
      return outputs;
    } finally {
      inputTensors.values().forEach(OnnxTensor::close);
    }
  }

  Map<String, String> readMetadata() throws OrtException {
    try (OrtSession session = openSession()) {
      return session.getMetadata().getCustomMetadata();
    }
  }

  private OrtSession openSession() throws OrtException {
    // ONNX Runtime sends telemetry, and only this variable disables it before initialization.
    assertThat(System.getenv("ORT_DISABLE_TELEMETRY")).as("ORT_DISABLE_TELEMETRY").isEqualTo("1");
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT);
      return OrtEnvironment.getEnvironment().createSession(bytes, options);
    }
  }

  private static HostTensor toHostTensor(OnnxTensor tensor) {
    HostTensor hostTensor =
        HostTensor.createZeros(
            Arrays.stream(tensor.getInfo().getShape()).mapToObj(Math::toIntExact).toList());
    tensor.getFloatBuffer().get(hostTensor.values());
    return hostTensor;
  }
}
