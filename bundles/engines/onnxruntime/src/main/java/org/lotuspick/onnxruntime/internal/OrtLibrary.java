package org.lotuspick.onnxruntime.internal;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;

/// Loads ONNX Runtime's native libraries, with telemetry disabled.
final class OrtLibrary {
  private static final String TELEMETRY_VARIABLE = "ORT_DISABLE_TELEMETRY";
  private static final String CUDA_PROVIDER = "onnxruntime_providers_cuda";
  private static final List<String> LIBRARY_NAMES =
      List.of("onnxruntime", "onnxruntime4j_jni", "onnxruntime_providers_shared", CUDA_PROVIDER);

  private OrtLibrary() {}

  /// Whether this is the GPU build. It loads nothing.
  static boolean hasCudaProvider() {
    return findResource(CUDA_PROVIDER) != null;
  }

  /// @throws BadInputException if the library does not load, or would send telemetry
  static synchronized OrtEnvironment loadEnvironment() {
    // The library sends an event while it initializes, which only this variable prevents.
    if (!"1".equals(System.getenv(TELEMETRY_VARIABLE))) {
      throw new BadInputException(
          "ONNX Runtime is loaded only with %s=1, which bin/lotus sets"
              .formatted(TELEMETRY_VARIABLE));
    }
    try {
      // By default each process extracts a temporary copy, which remains if the process is killed.
      for (String libraryName : LIBRARY_NAMES) {
        URL resource = findResource(libraryName);
        if (resource != null) {
          System.setProperty("onnxruntime.native.path", Loader.cacheResource(resource).getParent());
        }
      }
      // Errors are reported as exceptions, so the library's own log would repeat them.
      OrtEnvironment environment =
          OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      environment.setTelemetry(false);
      return environment;
    } catch (IOException | OrtException | LinkageError e) {
      throw new BadInputException(
          "ONNX Runtime does not load on this system: " + e.getMessage(), e);
    }
  }

  private static @Nullable URL findResource(String libraryName) {
    String platform =
        Loader.getPlatform()
            .replace("windows", "win")
            .replace("x86_64", "x64")
            .replace("arm64", "aarch64");
    return OrtEnvironment.class.getResource(
        "native/%s/%s".formatted(platform, System.mapLibraryName(libraryName)));
  }
}
