package org.lotuspick.prediction;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Device;
import org.lotuspick.api.engine.Engine;
import org.lotuspick.api.engine.EngineCapabilities;
import org.lotuspick.api.engine.EngineSession;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.part.PluginRegistry;

/// The engine, device and precision that a model runs with.
///
/// @param engine a part's name, or [#AUTO_ENGINE]
public record BackendConfig(String engine, Device device, Precision precision) {
  /// Selects an engine by its [EngineCapabilities].
  public static final String AUTO_ENGINE = "auto";

  /// The fastest configuration that is available on this machine.
  public static final BackendConfig AUTO =
      new BackendConfig(AUTO_ENGINE, Device.AUTO, Precision.AUTO);

  /// Resolves `auto` to an engine name. It probes no engine after the one that it selects.
  public String resolveEngineName(PluginRegistry registry, boolean isModelQuantized) {
    if (!engine.equals(AUTO_ENGINE)) {
      return engine;
    }
    DeviceUnavailableException firstError = null;
    for (String name : listEngines(registry, "gpuPriority")) {
      try {
        if (registry
            .withPart(Engine.class, name, part -> part.withDevice(device).getGpu())
            .isPresent()) {
          return name;
        }
      } catch (DeviceUnavailableException e) {
        // The next engine may be able to use the GPU.
        firstError = firstError == null ? e : firstError;
      }
    }
    if (firstError != null) {
      throw firstError;
    }
    List<String> names = listEngines(registry, "cpuPriority");
    if (device.requiresGpu() || names.isEmpty()) {
      throw new DeviceUnavailableException(
          "no engine of this package supports --device %s; see docs/robot.md".formatted(device));
    }
    if (isModelQuantized) {
      names.sort(Comparator.comparing(name -> !getCapability(registry, name, "int8", false)));
    }
    if (precision == Precision.BF16) {
      names.sort(Comparator.comparing(name -> !getCapability(registry, name, "bf16", true)));
    }
    // If none is available, opening the first one reports why.
    return names.stream()
        .filter(name -> registry.withPart(Engine.class, name, Engine::isAvailable))
        .findFirst()
        .orElse(names.getFirst());
  }

  /// Opens a session for a model that is not quantized.
  public EngineSession openSession(PluginRegistry registry) {
    return registry.withPart(Engine.class, resolveEngineName(registry, false), this::openSession);
  }

  /// Opens a session of `part` on this device and with this precision.
  public EngineSession openSession(Engine part) {
    return part.withDevice(device).open(precision);
  }

  /// The engines whose `priorityKey` is positive, highest first.
  private static List<String> listEngines(PluginRegistry registry, String priorityKey) {
    ToIntFunction<String> priority = name -> getCapability(registry, name, priorityKey, 0);
    List<String> names = new ArrayList<>(registry.listNames(Engine.class));
    names.removeIf(name -> priority.applyAsInt(name) <= 0);
    names.sort(Comparator.comparingInt(priority).reversed());
    return names;
  }

  @SuppressWarnings("unchecked") // EngineCapabilities declares the type of each property.
  private static <T> T getCapability(
      PluginRegistry registry, String name, String key, T absentValue) {
    Map<String, Object> properties = registry.getProperties(Engine.class, name);
    return (T) properties.getOrDefault(EngineCapabilities.PREFIX_ + key, absentValue);
  }
}
