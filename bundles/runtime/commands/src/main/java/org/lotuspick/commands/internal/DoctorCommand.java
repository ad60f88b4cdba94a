package org.lotuspick.commands.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.GpuReport;
import org.lotuspick.shell.Command;
import org.lotuspick.shell.Invocation;
import org.lotuspick.shell.Usage;
import org.lotuspick.support.Concurrency;
import org.lotuspick.support.CpuInfo;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicyOption;
import org.osgi.service.component.annotations.ServiceScope;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;

@Component(scope = ServiceScope.PROTOTYPE)
@Usage(
    name = "doctor",
    summary = "Show system information, and diagnose inactive bundles and components",
    example = "doctor")
public final class DoctorCommand implements Command {
  private static final Set<String> SIMD_EXTENSIONS =
      Set.of("avx2 avx512f avx512_bf16 avx512_vnni avx_vnni amx_bf16 asimddp bf16".split(" "));

  record BundleError(String bundle, String cause) {}

  /// @param status `usable`, or the cause and the remedy
  record GpuStatus(
      String device, String name, double computeCapability, long memoryMb, String status) {
    static GpuStatus from(GpuReport.GpuUsability entry) {
      Gpu gpu = entry.gpu();
      return new GpuStatus(
          gpu.toDevice().name(),
          gpu.name(),
          gpu.computeCapability() / 10.0,
          gpu.memoryBytes() >> 20,
          Objects.requireNonNullElse(entry.errorMessage(), "usable"));
    }
  }

  record Diagnosis(
      Path home,
      String cache,
      String java,
      String system,
      int threads,
      List<String> instructions,
      @Nullable String cudaDriver,
      @Nullable String libtorch,
      @Nullable String gpuProblem,
      int bundles,
      int components,
      List<GpuStatus> gpus,
      List<BundleError> problems) {}

  private final BundleContext context;
  private final ServiceComponentRuntime componentRuntime;
  private final List<Engine> engines;

  @Activate
  public DoctorCommand(
      BundleContext context,
      @Reference ServiceComponentRuntime componentRuntime,
      @Reference(policyOption = ReferencePolicyOption.GREEDY) List<Engine> engines) {
    this.engines = engines;
    this.context = context;
    this.componentRuntime = componentRuntime;
  }

  @Override
  public Diagnosis run(Invocation invocation) {
    Bundle[] bundles = context.getBundles();
    Optional<GpuReport> gpuReport =
        engines.stream().flatMap(engine -> engine.inspectGpus().stream()).findFirst();
    List<BundleError> problems = new ArrayList<>();
    for (Bundle bundle : bundles) {
      String bundleName = bundle.getBundleId() + " " + bundle.getSymbolicName();
      findBundleErrors(bundle).forEach(cause -> problems.add(new BundleError(bundleName, cause)));
    }
    Path pluginDirectory = Path.of(context.getProperty("lotus.plugins"));
    problems.addAll(PluginJarDiagnostics.findRejectedJars(pluginDirectory, bundles));
    return new Diagnosis(
        invocation.home(),
        context.getProperty("lotus.cache"),
        Runtime.version().toString(),
        System.getProperty("os.name") + " " + System.getProperty("os.arch"),
        Concurrency.getThreadCount(),
        CpuInfo.readCurrent().instructionSets().stream()
            .filter(SIMD_EXTENSIONS::contains)
            .sorted()
            .toList(),
        gpuReport.map(GpuReport::driver).orElse(null),
        gpuReport.map(GpuReport::library).orElse(null),
        gpuReport.map(GpuReport::errorMessage).orElse(null),
        bundles.length,
        componentRuntime.getComponentDescriptionDTOs().size(),
        gpuReport.stream().flatMap(report -> report.gpus().stream()).map(GpuStatus::from).toList(),
        problems);
  }

  private Stream<String> findBundleErrors(Bundle bundle) {
    if (bundle.getState() == Bundle.ACTIVE) {
      return componentRuntime.getComponentDescriptionDTOs(bundle).stream()
          .flatMap(component -> componentRuntime.getComponentConfigurationDTOs(component).stream())
          .flatMap(DoctorCommand::findComponentErrors);
    }
    if (bundle.getSymbolicName().equals(context.getProperty("lotus.library"))) {
      return Stream.empty();
    }
    try {
      // Loading any class makes the framework resolve the bundle, or throw the resolution error.
      bundle.loadClass(Object.class.getName());
      return Stream.of("stopped");
    } catch (ClassNotFoundException e) {
      return Stream.of(Objects.requireNonNullElse(e.getCause(), e).toString());
    }
  }

  private static Stream<String> findComponentErrors(ComponentConfigurationDTO component) {
    String componentName = component.description.name.replaceAll(".*\\.", "");
    List<String> unsatisfiedNames =
        Stream.of(component.unsatisfiedReferences).map(reference -> reference.name).toList();
    return Stream.concat(
        Stream.ofNullable(component.failure)
            .map(stackTrace -> componentName + " failed: " + findRootCause(stackTrace)),
        Stream.of(component.description.references)
            .filter(reference -> unsatisfiedNames.contains(reference.name))
            .map(reference -> componentName + " needs " + reference.interfaceName));
  }

  private static String findRootCause(String stackTrace) {
    return stackTrace
        .lines()
        .filter(line -> !line.startsWith("\t"))
        .reduce("", (_, lastLine) -> lastLine);
  }
}
