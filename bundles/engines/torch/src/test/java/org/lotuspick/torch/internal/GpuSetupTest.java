package org.lotuspick.torch.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lotuspick.api.AtomicFile;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.support.CudaDriver;

/// Uses mock directories with the layouts of PyTorch's distributions.
@EnabledOnOs(OS.LINUX)
class GpuSetupTest {
  private static final String SITE_PACKAGES = "lib/python3.12/site-packages/";
  private static final String CUDA_LIBRARY_CONTENT =
      "\177ELF\0\0other text\0-gencode;arch=compute_75,code=sm_75;-gencode;arch=compute_86,code=sm_86;"
          + "-gencode;arch=compute_120,code=sm_120;-gencode;arch=compute_120,code=compute_120\0";
  private static final Gpu PASCAL_GPU = new Gpu(0, "GTX 1080", 61, 8L << 30);
  private static final Gpu ADA_GPU = new Gpu(1, "RTX 4090", 89, 24L << 30);
  private static final CudaDriver NO_DRIVER = new CudaDriver(0, List.of(), null);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", SITE_PACKAGES, SITE_PACKAGES + "torch", SITE_PACKAGES + "torch/lib"})
  void resolvesLinuxWheel(String subdirectory) {
    createLinuxWheel("2.7.1+cu128");

    LibtorchInstallation installation = LibtorchInstallation.find(directory.resolve(subdirectory));

    assertThat(installation)
        .isEqualTo(
            new LibtorchInstallation(
                directory.resolve(SITE_PACKAGES + "torch"), "2.7.1+cu128", false));
    assertThat(getLibraryNames(installation))
        .containsExactly(
            "libcudart.so.12",
            "libcublas.so.12",
            "libcudnn.so.9",
            "libcusparseLt.so.0",
            "libc10.so",
            "libtorch.so",
            "libtorch_cuda.so");
  }

  @Test
  void resolvesWindowsWheel() {
    writeFile("Lib/site-packages/torch/version.py", "__version__ = '2.7.1+cu128'\r\n");
    writeFile("Lib/site-packages/torch/lib/torch_cuda.dll", CUDA_LIBRARY_CONTENT);
    createFiles(
        "Lib/site-packages/torch/lib/",
        "torch.dll",
        "torch.lib",
        "torch_python.dll",
        "cudnn64_9.dll",
        "cudnn_ops64_9.dll");

    LibtorchInstallation installation = LibtorchInstallation.find(directory);

    assertThat(installation.isWindowsBuild()).isTrue();
    assertThat(getLibraryNames(installation))
        .containsExactly("cudnn64_9.dll", "cudnn_ops64_9.dll", "torch.dll", "torch_cuda.dll");
    assertThat(installation.readArchitectures()).map(String::valueOf).hasValue("7.5, 8.6, 12.0");
    assertInputRejected(directory, "another operating system");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "libtorch", "libtorch/lib"})
  void resolvesLibtorchZip(String subdirectory) {
    writeFile("libtorch/build-version", "2.7.1+cu126\n");
    createFiles(
        "libtorch/lib/",
        "libtorch.so",
        "libtorch_cuda.so",
        "libcudart-d0da41ae.so.12",
        "libnnapi_backend.so",
        "libjitbackend_test.so",
        "libfmt.a");

    LibtorchInstallation installation = LibtorchInstallation.find(directory.resolve(subdirectory));

    assertThat(installation.rootDirectory()).isEqualTo(directory.resolve("libtorch"));
    assertThat(getLibraryNames(installation))
        .containsExactly("libcudart-d0da41ae.so.12", "libtorch.so", "libtorch_cuda.so");
  }

  @Test
  void rejectsMissingPathAndDirectoryWithoutLibtorch() {
    assertInputRejected(directory.resolve("venv"), "does not exist");
    assertInputRejected(directory, "neither PyTorch nor libtorch");
  }

  @ParameterizedTest
  @CsvSource({
    "2.8.0+cu128, 'has version 2.8.0+cu128, not 2.7.1'",
    "2.7.10, has version 2.7.10",
    "2.7.1+cu118, not built for CUDA 12"
  })
  void rejectsUnsupportedVersion(String version, String expectedMessage) {
    createLinuxWheel(version);
    assertInputRejected(directory, expectedMessage);
  }

  @Test
  void rejectsCpuOnlyBuild() {
    writeFile("build-version", "2.7.1+cpu");
    createFiles("lib/", "libtorch.so", "libtorch_cpu.so");
    assertInputRejected(directory, "CPU-only build (2.7.1+cpu)");
  }

  @Test
  void selectsOnlyGpusThatHaveKernels() {
    createLinuxWheel("2.7.1+cu128");
    GpuSetup setup =
        createSetup(directory, new CudaDriver(12_080, List.of(PASCAL_GPU, ADA_GPU), null));

    assertThat(setup.installation()).isNotNull();
    assertThat(setup.report().errorMessage()).isNull();
    assertThat(Stream.of(Device.AUTO, Device.CUDA, new Device("CUDA:1")).map(setup::selectGpu))
        .allSatisfy(gpu -> assertThat(gpu).hasValue(ADA_GPU));
    assertThat(setup.selectGpu(Device.CPU)).isEmpty();
    assertThatThrownBy(() -> setup.selectGpu(Device.ofGpu(0)))
        .hasMessageContainingAll("7.5, 8.6, 12.0", "GTX 1080", "docs/cuda.md");
    assertThatThrownBy(() -> setup.selectGpu(Device.ofGpu(2))).hasMessageContaining("RTX 4090");
  }

  @Test
  void fallsBackToBundledLibtorchWithoutUsableGpu() {
    createLinuxWheel("2.7.1+cu128");
    Map.of(
            "lists no GPU", NO_DRIVER,
            "none for cuda:0", new CudaDriver(12_080, List.of(PASCAL_GPU), null),
            "only CUDA 11.8", new CudaDriver(11_080, List.of(ADA_GPU), null),
            "error 803", new CudaDriver(12_080, List.of(), "error 803"))
        .forEach((expectedMessage, driver) -> {
          GpuSetup setup = createSetup(directory, driver);
          assertThat(setup.installation()).isNull();
          assertThat(setup.report().errorMessage()).contains(expectedMessage);
          assertThat(setup.selectGpu(Device.AUTO)).isEmpty();
          assertThatThrownBy(() -> setup.selectGpu(Device.CUDA))
              .hasMessageContaining(expectedMessage);
        });
  }

  @Test
  void suggestsEnvironmentVariableOnlyIfGpuIsPresent() {
    assertThat(GpuSetup.create(Map.of(), NO_DRIVER).report().errorMessage()).isNull();
    assertThat(
            GpuSetup.create(Map.of(), new CudaDriver(12_080, List.of(ADA_GPU), null))
                .report()
                .errorMessage())
        .contains("CPU-only", "LOTUS_LIBTORCH");
  }

  @ParameterizedTest
  @CsvSource({"70,false", "75,true", "80,false", "89,true", "90,false", "120,true", "130,true"})
  void supportsLaterMinorVersionsWithBinariesAndAllLaterVersionsWithPtx(
      int capability, boolean expectedSupport) {
    assertThat(CudaArchitectures.parse(CUDA_LIBRARY_CONTENT).supportsCapability(capability))
        .isEqualTo(expectedSupport);
  }

  private static void assertInputRejected(Path path, String expectedMessage) {
    GpuSetup setup = createSetup(path, NO_DRIVER);
    for (Device device : List.of(Device.AUTO, Device.CUDA)) {
      assertThatThrownBy(() -> setup.selectGpu(device))
          .isInstanceOf(BadInputException.class)
          .hasMessageContainingAll("LOTUS_LIBTORCH=" + path, expectedMessage);
    }
    assertThat(setup.selectGpu(Device.CPU)).isEmpty();
  }

  private static GpuSetup createSetup(Path path, CudaDriver driver) {
    return GpuSetup.create(Map.of("LOTUS_LIBTORCH", path.toString()), driver);
  }

  private static List<String> getLibraryNames(LibtorchInstallation installation) {
    return installation.listLibraries().stream().map(LibtorchInstallation::getFileName).toList();
  }

  private void createLinuxWheel(String version) {
    writeFile(
        SITE_PACKAGES + "torch/version.py",
        "from typing import Optional\n\n__version__ = '%s'\ndebug = False\n".formatted(version));
    writeFile(SITE_PACKAGES + "torch/lib/libtorch_cuda.so", CUDA_LIBRARY_CONTENT);
    createFiles(
        SITE_PACKAGES,
        "torch/lib/libtorch.so",
        "torch/lib/libc10.so",
        "torch/lib/libtorch_python.so",
        "nvidia/cuda_runtime/lib/libcudart.so.12",
        "nvidia/cublas/lib/libcublas.so.12",
        "nvidia/cublas/lib/libnvblas.so.12",
        "nvidia/cudnn/lib/libcudnn.so.9",
        "nvidia/cudnn/lib/__init__.py",
        "nvidia/cu13/lib/libcudart.so.13",
        "cusparselt/lib/libcusparseLt.so.0");
  }

  private void createFiles(String prefix, String... names) {
    Stream.of(names).forEach(name -> writeFile(prefix + name, ""));
  }

  private void writeFile(String name, String content) {
    AtomicFile.write(directory.resolve(name), content);
  }
}
