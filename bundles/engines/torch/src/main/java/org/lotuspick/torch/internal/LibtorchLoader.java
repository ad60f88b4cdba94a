package org.lotuspick.torch.internal;

import ai.djl.Device;
import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDManager;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;

/// Loads the libtorch that [GpuSetup] selects, once per process.
final class LibtorchLoader {
  private static @Nullable Engine engine;

  private LibtorchLoader() {}

  static synchronized NDManager createManager(Device device) {
    if (engine == null) {
      LibtorchInstallation installation =
          GpuSetup.isConfigured() ? GpuSetup.getCurrent().installation() : null;
      engine = installation == null ? startEngine() : startEngine(installation);
    }
    return engine.newBaseManager(device);
  }

  private static Engine startEngine(LibtorchInstallation installation) {
    preloadLibraries(installation.listLibraries());
    System.setProperty("PYTORCH_LIBRARY_PATH", installation.getLibraryDirectory().toString());
    System.setProperty("PYTORCH_VERSION", LibtorchInstallation.REQUIRED_VERSION);
    // Selects DJL's JNI library, which links to any CUDA 12 build.
    System.setProperty("PYTORCH_FLAVOR", "cu128");
    // DJL would load every file, in any order. It loads libtorch's own libraries regardless.
    System.setProperty(
        "PYTORCH_LIBRARY_EXCLUSION",
        LibtorchInstallation.listFiles(installation.getLibraryDirectory())
            .map(LibtorchInstallation::getFileName)
            .collect(Collectors.joining(",")));
    try {
      return startEngine();
    } catch (EngineException | LinkageError e) {
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      throw new BadInputException(
          "%s: loading %s failed (%s); %s"
              .formatted(
                  LibtorchInstallation.ENVIRONMENT_VARIABLE,
                  installation.rootDirectory(),
                  cause.getMessage(),
                  LibtorchInstallation.INSTALL_HINT),
          e);
    }
  }

  /// The dynamic linker resolves a dependency among the loaded libraries, regardless of path. Each
  /// iteration loads those whose dependencies are loaded. DJL reports a missing required library.
  private static void preloadLibraries(List<Path> libraries) {
    List<Path> remainingLibraries = new ArrayList<>(libraries);
    boolean loadedAny = true;
    while (loadedAny) {
      loadedAny = remainingLibraries.removeIf(LibtorchLoader::tryLoadLibrary);
    }
  }

  private static boolean tryLoadLibrary(Path library) {
    try {
      var _ = SymbolLookup.libraryLookup(library, Arena.global());
      return true;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  private static Engine startEngine() {
    // Without these properties, DJL sends telemetry and downloads missing libraries.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    Properties properties = System.getProperties();
    properties.putIfAbsent("ai.djl.pytorch.num_interop_threads", "1");
    Optional.ofNullable(System.getProperty("lotus.threads"))
        .ifPresent(
            threadCount -> properties.putIfAbsent("ai.djl.pytorch.num_threads", threadCount));
    Optional.ofNullable(System.getProperty("lotus.cache"))
        .ifPresent(
            cacheDirectory -> properties.putIfAbsent("DJL_CACHE_DIR", cacheDirectory + "/djl"));
    // DJL looks for its engine and libraries through the context class loader, once.
    Thread thread = Thread.currentThread();
    ClassLoader previousClassLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(Engine.class.getClassLoader());
    try {
      Engine startedEngine = Engine.getInstance();
      startedEngine.newBaseManager(Device.cpu()).close();
      return startedEngine;
    } finally {
      thread.setContextClassLoader(previousClassLoader);
    }
  }
}
