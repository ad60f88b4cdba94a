package org.lotuspick.torch.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.lotuspick.api.BadInputException;

/// A CUDA build of libtorch on disk: a Python environment's PyTorch, or an unpacked libtorch zip.
///
/// @param rootDirectory the directory that contains `lib`
/// @param version such as `2.7.1+cu128`
/// @param isWindowsBuild whether its libraries are DLLs
record LibtorchInstallation(Path rootDirectory, String version, boolean isWindowsBuild) {
  static final String ENVIRONMENT_VARIABLE = "LOTUS_LIBTORCH";

  /// DJL's JNI library links to this version only.
  static final String REQUIRED_VERSION = "2.7.1";

  static final String INSTALL_HINT =
      "install PyTorch %s for CUDA 12.8 in a Python environment, and set %s to it (see docs/cuda.md)"
          .formatted(REQUIRED_VERSION, ENVIRONMENT_VARIABLE);

  static final boolean IS_WINDOWS = File.separatorChar == '\\';

  private static final byte[] FLAGS_PREFIX = "-gencode;".getBytes(StandardCharsets.US_ASCII);
  private static final Pattern VERSION_PATTERN =
      Pattern.compile("(?m)^(?:__version__ *= *['\"])?(\\d+\\.\\d+[\\w.+]*)");
  private static final Pattern SHARED_LIBRARY_PATTERN = Pattern.compile(".*\\.(dll|so(\\.\\d+)*)");

  /// Libraries that need Python or absent dependencies, or that have side effects when loaded.
  private static final Pattern EXCLUDED_LIBRARY_PATTERN =
      Pattern.compile(
          "python|nnapi|shm|jni|test|backend|aoti|linalg|nvblas|rdma|\\.alt\\.|fftw|nvperf|checkpoint|pcsampling");

  /// The packages in `site-packages/nvidia` that a Linux wheel depends on.
  private static final List<String> NVIDIA_PACKAGES =
      List.of(
          "cuda_runtime",
          "nvjitlink",
          "cuda_nvrtc",
          "cuda_cupti",
          "nvtx",
          "cublas",
          "cusparse",
          "cusparselt",
          "cufft",
          "curand",
          "cusolver",
          "cufile",
          "nccl",
          "cudnn");

  /// Resolves the value of [#ENVIRONMENT_VARIABLE].
  ///
  /// @throws BadInputException unless `path` resolves to a CUDA 12 build of [#REQUIRED_VERSION]
  static LibtorchInstallation find(Path path) {
    if (!Files.exists(path)) {
      throw createError(path, "does not exist");
    }
    Path rootDirectory =
        listCandidates(path.toAbsolutePath().normalize())
            .filter(directory -> hasLibrary(directory, "torch"))
            .findFirst()
            .orElseThrow(() -> createError(path, "contains neither PyTorch nor libtorch"));
    String version =
        readVersion(rootDirectory)
            .orElseThrow(() ->
                createError(path, "states its version in neither version.py nor build-version"));
    if (!version.replaceFirst("\\+.*", "").equals(REQUIRED_VERSION)) {
      throw createError(path, "has version %s, not %s".formatted(version, REQUIRED_VERSION));
    }
    if (!hasLibrary(rootDirectory, "torch_cuda")) {
      throw createError(path, "is a CPU-only build (%s)".formatted(version));
    }
    if (version.matches(".*\\+cu(?!12).*")) {
      throw createError(path, "is not built for CUDA 12 (%s)".formatted(version));
    }
    return new LibtorchInstallation(
        rootDirectory, version, Files.exists(rootDirectory.resolve("lib/torch.dll")));
  }

  static BadInputException createError(Path path, String cause) {
    return new BadInputException(
        "%s=%s %s; %s".formatted(ENVIRONMENT_VARIABLE, path, cause, INSTALL_HINT));
  }

  Path getLibraryDirectory() {
    return rootDirectory.resolve("lib");
  }

  /// The shared libraries to load, CUDA's first.
  List<Path> listLibraries() {
    Stream<Path> cudaPackages =
        Stream.concat(
            NVIDIA_PACKAGES.stream()
                .map(name -> rootDirectory.resolveSibling("nvidia").resolve(name)),
            Stream.of(rootDirectory.resolveSibling("cusparselt")));
    return Stream.concat(cudaPackages, Stream.of(rootDirectory))
        .flatMap(directory -> listFiles(directory.resolve("lib")))
        .filter(file -> SHARED_LIBRARY_PATTERN.matcher(getFileName(file)).matches())
        .filter(file -> !EXCLUDED_LIBRARY_PATTERN.matcher(getFileName(file)).find())
        .toList();
  }

  /// The compiler flags that PyTorch embeds for `torch.__config__.show()`, some tens of megabytes
  /// into the file. Empty if they are absent.
  Optional<CudaArchitectures> readArchitectures() {
    Path file =
        getLibraryDirectory().resolve(isWindowsBuild ? "torch_cuda.dll" : "libtorch_cuda.so");
    try (FileChannel channel = FileChannel.open(file);
        Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
      int length = FLAGS_PREFIX.length;
      for (long offset = 0; offset + length < bytes.byteSize(); offset++) {
        if (bytes.get(JAVA_BYTE, offset) == FLAGS_PREFIX[0]
            && Arrays.equals(bytes.asSlice(offset, length).toArray(JAVA_BYTE), FLAGS_PREFIX)) {
          return Optional.of(CudaArchitectures.parse(bytes.getString(offset)));
        }
      }
      return Optional.empty();
    } catch (IOException e) {
      throw BadInputException.of(file, e);
    }
  }

  static Stream<Path> listFiles(Path directory) {
    return Stream.ofNullable(directory.toFile().listFiles())
        .flatMap(Stream::of)
        .map(File::toPath)
        .sorted();
  }

  static String getFileName(Path file) {
    return String.valueOf(file.getFileName());
  }

  private static Stream<Path> listCandidates(Path path) {
    Stream<Path> sitePackages =
        Stream.concat(Stream.of(path.resolve("Lib")), listFiles(path.resolve("lib")))
            .map(directory -> directory.resolve("site-packages"));
    return Stream.concat(
        Stream.concat(sitePackages, Stream.of(path)).map(directory -> directory.resolve("torch")),
        Stream.of(path, path.resolve("libtorch"), path.resolve("..").normalize()));
  }

  private static boolean hasLibrary(Path rootDirectory, String name) {
    return Stream.of("lib" + name + ".so", name + ".dll")
        .anyMatch(file -> Files.exists(rootDirectory.resolve("lib").resolve(file)));
  }

  private static Optional<String> readVersion(Path rootDirectory) {
    return Stream.of("version.py", "build-version")
        .map(rootDirectory::resolve)
        .filter(Files::exists)
        .findFirst()
        .flatMap(file -> {
          try {
            return VERSION_PATTERN.matcher(Files.readString(file)).results().findFirst();
          } catch (IOException e) {
            throw BadInputException.of(file, e);
          }
        })
        .map(match -> match.group(1));
  }
}
