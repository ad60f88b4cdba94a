package org.lotuspick.runs;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.lotuspick.support.Concurrency;
import org.lotuspick.support.CpuInfo;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;

/// The CPU and software versions that this process runs on.
///
/// @param bundleVersions keyed by symbolic name
public record EnvironmentInfo(
    @JsonProperty("processor") String cpuName,
    @JsonProperty("threads") int threadCount,
    @JsonProperty("java") String javaVersion,
    @JsonProperty("bundles") Map<String, String> bundleVersions) {

  public static EnvironmentInfo detect() {
    Map<String, String> bundleVersions = new TreeMap<>();
    Bundle currentBundle = FrameworkUtil.getBundle(EnvironmentInfo.class);
    if (currentBundle != null) {
      for (Bundle bundle : currentBundle.getBundleContext().getBundles()) {
        bundleVersions.put(
            Objects.toString(bundle.getSymbolicName(), bundle.getLocation()),
            bundle.getVersion().toString());
      }
    }
    return new EnvironmentInfo(
        CpuInfo.readCurrent().name(),
        Concurrency.getThreadCount(),
        Runtime.version().toString(),
        bundleVersions);
  }
}
