package org.lotuspick.dnnl;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.Loader;

/// The loaded oneDNN library, with its CPU engine. It is thread-safe.
public final class DnnlLibrary {
  private static final int MAX_ARGUMENT_COUNT = 13;
  private static final int ENGINE_KIND_CPU = 1;
  private static final int ISA_AVX_VNNI = 0xf;
  private static final int ISA_AVX512_VNNI = 0x67;
  private static final int ISA_AVX512_BF16 = 0xe7;

  /// One signature serves every function, because linking each one adds several milliseconds to
  /// startup. The Linux ABI passes integers and pointers identically, passes floats in separate
  /// registers, and lets a function ignore extra arguments.
  private static final MethodHandle DOWNCALL_HANDLE = createDowncallHandle();

  private final SymbolLookup symbols;
  private final Map<String, MemorySegment> functionAddresses = new ConcurrentHashMap<>();
  private final long engineHandle;
  private final int isa;

  private DnnlLibrary(SymbolLookup symbols) {
    this.symbols = symbols;
    engineHandle = createObject("dnnl_engine_create", ENGINE_KIND_CPU, 0);
    isa = (int) callFunction("dnnl_get_effective_cpu_isa");
  }

  /// Empty on a system that the library was not built for.
  public static Optional<DnnlLibrary> load() {
    String resourceDirectory = "/org/bytedeco/dnnl/" + Loader.getPlatform() + "/";
    if (DnnlLibrary.class.getResource(resourceDirectory + "libdnnl.so.3") == null) {
      return Optional.empty();
    }
    try {
      // The library looks for OpenMP in its own directory.
      Loader.cacheResource(DnnlLibrary.class, resourceDirectory + "libgomp.so.1");
      Path file =
          Loader.cacheResource(DnnlLibrary.class, resourceDirectory + "libdnnl.so.3").toPath();
      return Optional.of(new DnnlLibrary(SymbolLookup.libraryLookup(file, Arena.global())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /// Whether the CPU has bf16 instructions, and `ONEDNN_MAX_CPU_ISA` allows them.
  public boolean hasBf16() {
    return supportsIsa(ISA_AVX512_BF16);
  }

  /// Whether int8 products accumulate in 32 bits. Otherwise pairs of them saturate at 16 bits.
  public boolean hasVnni() {
    return supportsIsa(ISA_AVX_VNNI) || supportsIsa(ISA_AVX512_VNNI);
  }

  /// Sets the calling thread's OpenMP thread count, for creating and for executing primitives.
  public void setThreadCount(int threadCount) {
    callFunction("omp_set_num_threads", threadCount);
  }

  long getEngineHandle() {
    return engineHandle;
  }

  /// Calls a function that creates an object and stores its handle through the first argument.
  long createObject(String functionName, long... arguments) {
    return callWithResult(functionName, 0, arguments);
  }

  /// Calls a function that stores a handle through its last argument.
  long queryHandle(String functionName, long... arguments) {
    return callWithResult(functionName, arguments.length, arguments);
  }

  private long callWithResult(String functionName, int resultIndex, long[] arguments) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(ValueLayout.JAVA_LONG);
      long[] allArguments = Arrays.copyOf(arguments, arguments.length + 1);
      System.arraycopy(
          arguments, resultIndex, allArguments, resultIndex + 1, arguments.length - resultIndex);
      allArguments[resultIndex] = result.address();
      callAndCheckStatus(functionName, allArguments);
      return result.get(ValueLayout.JAVA_LONG, 0);
    }
  }

  /// Calls a function that returns a status, and throws unless that is 0.
  void callAndCheckStatus(String functionName, long... arguments) {
    callCheckedWithFloats(functionName, 0, 0, arguments);
  }

  void callCheckedWithFloats(
      String functionName, float firstFloat, float secondFloat, long... arguments) {
    int status = (int) invokeDowncall(functionName, firstFloat, secondFloat, arguments);
    if (status != 0) {
      throw new IllegalStateException("%s failed with status %s".formatted(functionName, status));
    }
  }

  long callFunction(String functionName, long... arguments) {
    return invokeDowncall(functionName, 0, 0, arguments);
  }

  private boolean supportsIsa(int isaMask) {
    return (isa & isaMask) == isaMask;
  }

  private long invokeDowncall(
      String functionName, float firstFloat, float secondFloat, long[] arguments) {
    MemorySegment address = functionAddresses.computeIfAbsent(functionName, symbols::findOrThrow);
    try {
      return (long)
          DOWNCALL_HANDLE.invokeExact(
              address, firstFloat, secondFloat, Arrays.copyOf(arguments, MAX_ARGUMENT_COUNT));
    } catch (Throwable e) {
      throw new IllegalStateException(functionName, e);
    }
  }

  private static MethodHandle createDowncallHandle() {
    MemoryLayout[] parameters = new MemoryLayout[2 + MAX_ARGUMENT_COUNT];
    Arrays.fill(parameters, ValueLayout.JAVA_LONG);
    Arrays.fill(parameters, 0, 2, ValueLayout.JAVA_FLOAT);
    return Linker.nativeLinker()
        .downcallHandle(FunctionDescriptor.of(ValueLayout.JAVA_LONG, parameters))
        .asSpreader(long[].class, MAX_ARGUMENT_COUNT);
  }
}
