package org.lotuspick.support;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.support.io.Directories;

/// The NVIDIA driver's version and GPUs. Querying creates no CUDA context and loads no engine.
///
/// @param cudaVersion the highest supported, such as 12080 for 12.8; 0 if there is no driver
/// @param errorMessage the cause and the fix if a GPU is installed but none can be enumerated
public record CudaDriver(int cudaVersion, List<Gpu> gpus, @Nullable String errorMessage) {
  private static final int ERROR_NO_DEVICE = 100;
  private static final int ATTRIBUTE_CAPABILITY_MAJOR = 75;
  private static final int ATTRIBUTE_CAPABILITY_MINOR = 76;
  private static final int MAX_NAME_BYTES = 256;
  private static final String NVIDIA_PCI_VENDOR = "0x10de";
  private static final String DISPLAY_PCI_CLASS = "0x03";

  public static CudaDriver queryDriver() {
    SymbolLookup library;
    try {
      String name =
          System.getProperty("os.name").startsWith("Windows") ? "nvcuda.dll" : "libcuda.so.1";
      library = SymbolLookup.libraryLookup(name, Arena.global());
    } catch (IllegalArgumentException _) {
      String message =
          "an NVIDIA GPU is installed, but libcuda.so.1 is not; install NVIDIA's driver, or start the container with --gpus all";
      return new CudaDriver(0, List.of(), hasNvidiaPciDevice() ? message : null);
    }
    try (Arena arena = Arena.ofConfined()) {
      return new DriverBinding(library, arena).queryDriver();
    }
  }

  public String formatVersion() {
    return cudaVersion == 0
        ? "none"
        : "CUDA %d.%d".formatted(cudaVersion / 1000, cudaVersion % 1000 / 10);
  }

  private static boolean hasNvidiaPciDevice() {
    Path directory = Path.of("/sys/bus/pci/devices");
    return Files.isReadable(directory)
        && Directories.listEntries(directory).stream()
            .anyMatch(device ->
                fileStartsWith(device.resolve("vendor"), NVIDIA_PCI_VENDOR)
                    && fileStartsWith(device.resolve("class"), DISPLAY_PCI_CLASS));
  }

  private static boolean fileStartsWith(Path file, String prefix) {
    try {
      return Files.readString(file).startsWith(prefix);
    } catch (IOException _) {
      return false;
    }
  }

  /// Every function of the driver API returns a status, which is 0 for success.
  private record DriverBinding(SymbolLookup library, Arena arena) {
    CudaDriver queryDriver() {
      int version = queryInt("cuDriverGetVersion");
      int status = callFunction("cuInit", 0);
      if (status != 0) {
        String message =
            "the CUDA driver fails to initialize (error %d); check nvidia-smi, and restart the machine if the driver was updated"
                .formatted(status);
        return new CudaDriver(version, List.of(), status == ERROR_NO_DEVICE ? null : message);
      }
      IntStream indices = IntStream.range(0, queryInt("cuDeviceGetCount"));
      return new CudaDriver(version, indices.mapToObj(this::queryGpu).toList(), null);
    }

    private Gpu queryGpu(int index) {
      int device = queryInt("cuDeviceGet", index);
      MemorySegment name = arena.allocate(MAX_NAME_BYTES);
      callFunction("cuDeviceGetName", name, MAX_NAME_BYTES - 1, device);
      MemorySegment memoryBytes = arena.allocate(JAVA_LONG);
      callFunction("cuDeviceTotalMem_v2", memoryBytes, device);
      int major = queryInt("cuDeviceGetAttribute", ATTRIBUTE_CAPABILITY_MAJOR, device);
      int minor = queryInt("cuDeviceGetAttribute", ATTRIBUTE_CAPABILITY_MINOR, device);
      return new Gpu(index, name.getString(0), 10 * major + minor, memoryBytes.get(JAVA_LONG, 0));
    }

    /// Calls a function whose first parameter points to its result; 0 if it fails.
    private int queryInt(String functionName, Object... arguments) {
      MemorySegment result = arena.allocate(JAVA_INT);
      callFunction(functionName, Stream.concat(Stream.of(result), Stream.of(arguments)).toArray());
      return result.get(JAVA_INT, 0);
    }

    private int callFunction(String functionName, Object... arguments) {
      MemoryLayout[] layouts =
          Stream.of(arguments)
              .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
              .toArray(MemoryLayout[]::new);
      var descriptor = FunctionDescriptor.of(JAVA_INT, layouts);
      try {
        var handle =
            Linker.nativeLinker().downcallHandle(library.findOrThrow(functionName), descriptor);
        return (int) handle.invokeWithArguments(arguments);
      } catch (Throwable e) {
        throw new IllegalStateException(
            "calling the CUDA driver's %s failed".formatted(functionName), e);
      }
    }
  }
}
