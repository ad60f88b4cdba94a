package org.lotuspick.api.engine;

import java.util.Locale;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.lotuspick.api.BadInputException;

/// The compute device of an engine.
///
/// @param name `auto`, `cpu`, `cuda` or `cuda:N`
public record Device(String name) {
  private static final Pattern NAME_PATTERN = Pattern.compile("auto|cpu|cuda(:\\d{1,3})?");
  private static final String INDEX_PREFIX = "cuda:";

  /// The first usable GPU, or else the CPU.
  public static final Device AUTO = new Device("auto");

  public static final Device CPU = new Device("cpu");

  /// The first usable GPU.
  public static final Device CUDA = new Device("cuda");

  /// Converts `name` to lower case, and rejects an invalid one.
  public Device {
    name = name.toLowerCase(Locale.ROOT);
    if (!NAME_PATTERN.matcher(name).matches()) {
      throw new BadInputException(
          "device must be auto, cpu, cuda or cuda:N, not '%s'".formatted(name));
    }
  }

  /// The GPU with the CUDA device `index`.
  public static Device ofGpu(int index) {
    return new Device(INDEX_PREFIX + index);
  }

  /// Whether this is `cuda` or `cuda:N`, which never falls back to the CPU.
  public boolean requiresGpu() {
    return name.startsWith(CUDA.name);
  }

  /// The N of `cuda:N`.
  public OptionalInt findGpuIndex() {
    return name.startsWith(INDEX_PREFIX)
        ? OptionalInt.of(Integer.parseInt(name.substring(INDEX_PREFIX.length())))
        : OptionalInt.empty();
  }

  @Override
  public String toString() {
    return name;
  }
}
