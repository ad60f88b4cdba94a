package org.lotuspick.torch.internal;

import static org.lotuspick.torch.internal.LibtorchInstallation.ENVIRONMENT_VARIABLE;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.GpuReport;
import org.lotuspick.support.CudaDriver;

/// Decides which libtorch to load and which GPUs it can use. A process loads one libtorch, so the
/// decision does not depend on the device that its first command requests.
///
/// @param installation the libtorch to load; null for the bundled one
/// @param misconfigured whether `LOTUS_LIBTORCH` is set but invalid
record GpuSetup(
    @Nullable LibtorchInstallation installation, GpuReport report, boolean misconfigured) {
  /// Loads `LOTUS_LIBTORCH` even without a usable GPU.
  static final String FORCE_LOAD_VARIABLE = "LOTUS_LIBTORCH_ALWAYS";

  private static final int MIN_DRIVER_VERSION = 12_000;
  private static final String NO_GPU_MESSAGE = "the CUDA driver is absent or lists no GPU";

  /// Initialized on first use.
  private static final class Holder {
    static final GpuSetup CURRENT = create(System.getenv(), CudaDriver.queryDriver());
  }

  /// Whether `LOTUS_LIBTORCH` is set. Unlike [#getCurrent], it does not initialize the driver,
  /// which can take a second.
  static boolean isConfigured() {
    return !System.getenv().getOrDefault(ENVIRONMENT_VARIABLE, "").isEmpty();
  }

  static GpuSetup getCurrent() {
    return Holder.CURRENT;
  }

  static GpuSetup create(Map<String, String> environment, CudaDriver driver) {
    String path = environment.getOrDefault(ENVIRONMENT_VARIABLE, "");
    if (path.isEmpty()) {
      String errorMessage =
          "the bundled libtorch is CPU-only; " + LibtorchInstallation.INSTALL_HINT;
      return createBundledSetup(
          driver, driver.gpus().isEmpty() ? driver.errorMessage() : errorMessage, false);
    }
    try {
      LibtorchInstallation installation = LibtorchInstallation.find(Path.of(path));
      if (installation.isWindowsBuild() != LibtorchInstallation.IS_WINDOWS) {
        throw LibtorchInstallation.createError(Path.of(path), "is for another operating system");
      }
      return createExternalSetup(
          installation, driver, !environment.getOrDefault(FORCE_LOAD_VARIABLE, "").isEmpty());
    } catch (BadInputException | InvalidPathException e) {
      return createBundledSetup(driver, e.getMessage(), true);
    }
  }

  /// The GPU that `device` resolves to; empty for the CPU.
  ///
  /// @throws DeviceUnavailableException if the device requires a GPU that is not usable
  /// @throws BadInputException if it allows a GPU and `LOTUS_LIBTORCH` is invalid
  Optional<Gpu> selectGpu(Device device) {
    if (device.equals(Device.CPU)) {
      return Optional.empty();
    }
    List<GpuReport.GpuUsability> matchingEntries =
        report.gpus().stream()
            .filter(
                entry -> device.findGpuIndex().isEmpty() || entry.gpu().toDevice().equals(device))
            .toList();
    Optional<Gpu> usableGpu =
        matchingEntries.stream()
            .map(GpuReport.GpuUsability::gpu)
            .filter(report.listUsableGpus()::contains)
            .findFirst();
    if (usableGpu.isPresent() || !(device.requiresGpu() || misconfigured)) {
      return usableGpu;
    }
    String cause =
        matchingEntries.isEmpty() && !report.gpus().isEmpty() && !misconfigured
            ? "the GPUs are " + report.gpus().stream().map(GpuReport.GpuUsability::gpu).toList()
            : matchingEntries.isEmpty()
                ? report.errorMessage()
                : matchingEntries.getFirst().errorMessage();
    String message =
        "--device %s: %s. To run without a GPU, use --device cpu"
            .formatted(device, Objects.requireNonNullElse(cause, NO_GPU_MESSAGE));
    throw misconfigured ? new BadInputException(message) : new DeviceUnavailableException(message);
  }

  private static GpuSetup createBundledSetup(
      CudaDriver driver, @Nullable String errorMessage, boolean misconfigured) {
    List<GpuReport.GpuUsability> entries =
        driver.gpus().stream().map(gpu -> new GpuReport.GpuUsability(gpu, errorMessage)).toList();
    var report =
        new GpuReport(driver.formatVersion(), describeLibtorch(null), entries, errorMessage);
    return new GpuSetup(null, report, misconfigured);
  }

  private static GpuSetup createExternalSetup(
      LibtorchInstallation installation, CudaDriver driver, boolean forceLoad) {
    Optional<CudaArchitectures> architectures =
        driver.gpus().isEmpty() ? Optional.empty() : installation.readArchitectures();
    List<GpuReport.GpuUsability> entries =
        driver.gpus().stream()
            .map(gpu ->
                new GpuReport.GpuUsability(gpu, findIncompatibility(gpu, driver, architectures)))
            .toList();
    boolean hasUsableGpu = entries.stream().anyMatch(entry -> entry.errorMessage() == null);
    String errorMessage =
        entries.isEmpty()
            ? Objects.requireNonNullElse(driver.errorMessage(), NO_GPU_MESSAGE)
            : hasUsableGpu ? null : entries.getFirst().errorMessage();
    LibtorchInstallation installationToLoad = hasUsableGpu || forceLoad ? installation : null;
    String library = describeLibtorch(installationToLoad);
    GpuReport report = new GpuReport(driver.formatVersion(), library, entries, errorMessage);
    return new GpuSetup(installationToLoad, report, false);
  }

  private static @Nullable String findIncompatibility(
      Gpu gpu, CudaDriver driver, Optional<CudaArchitectures> architectures) {
    if (driver.cudaVersion() < MIN_DRIVER_VERSION) {
      return "the driver supports only %s; update it to one for CUDA 12 or later"
          .formatted(driver.formatVersion());
    }
    if (architectures.isEmpty()
        || architectures.get().supportsCapability(gpu.computeCapability())) {
      return null;
    }
    return "%s has kernels for compute capabilities %s, and none for %s; install the build that docs/cuda.md lists for it"
        .formatted(ENVIRONMENT_VARIABLE, architectures.get(), gpu);
  }

  private static String describeLibtorch(@Nullable LibtorchInstallation installation) {
    return installation == null
        ? LibtorchInstallation.REQUIRED_VERSION + "+cpu, bundled"
        : installation.version() + " in " + installation.rootDirectory();
  }
}
