package org.lotuspick.api.engine;

import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.part.Role;
import org.osgi.annotation.versioning.ConsumerType;

/// A backend that executes graphs.
@Role("engine")
@ConsumerType
public interface Engine {
  /// The service filter for an engine with [EngineCapabilities#training].
  String TRAINING_ENGINE_FILTER = "(" + EngineCapabilities.PREFIX_ + "training=true)";

  /// Opens a session without variables, on the CPU unless [#withDevice] selected another device.
  EngineSession open(Precision precision);

  /// Returns this engine bound to `device`.
  ///
  /// @throws BadInputException if it does not support `device`
  default Engine withDevice(Device device) {
    if (device.requiresGpu()) {
      throw new BadInputException("this engine runs on the CPU only; use --device cpu");
    }
    return this;
  }

  /// Whether its native library loads on this system.
  default boolean isAvailable() {
    return true;
  }

  /// The GPU that [#open] computes on; empty for the CPU.
  default Optional<Gpu> getGpu() {
    return Optional.empty();
  }

  /// Examines the driver and the configuration without loading the native library. Empty if this
  /// engine has no GPU support.
  default Optional<GpuReport> inspectGpus() {
    return Optional.empty();
  }
}
