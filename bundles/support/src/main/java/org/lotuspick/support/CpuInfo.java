package org.lotuspick.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// The host CPU according to `/proc/cpuinfo`. On other systems only the architecture is known.
///
/// @param instructionSets the names of its instruction sets, such as `avx512_bf16`
public record CpuInfo(String name, Set<String> instructionSets) {
  private static final Path CPUINFO_PATH = Path.of("/proc/cpuinfo");

  /// Reads the current host's CPU information.
  public static CpuInfo readCurrent() {
    Map<String, String> fields = new HashMap<>();
    try (Stream<String> lines =
        Files.exists(CPUINFO_PATH) ? Files.lines(CPUINFO_PATH) : Stream.empty()) {
      lines
          .takeWhile(line -> line.contains(":"))
          .map(line -> line.split(":", 2))
          .forEach(field -> fields.put(field[0].strip(), field[1].strip()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String featureFlags = fields.getOrDefault("flags", fields.getOrDefault("Features", ""));
    return new CpuInfo(
        fields.getOrDefault("model name", System.getProperty("os.arch")),
        Set.copyOf(List.of(featureFlags.split(" ", -1))));
  }
}
