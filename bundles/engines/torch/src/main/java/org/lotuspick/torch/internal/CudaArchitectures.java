package org.lotuspick.torch.internal;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The compute capabilities, such as 86 for 8.6, that a build of libtorch has kernels for.
///
/// @param binaryCapabilities machine code, which also runs on later minor versions
/// @param ptxCapabilities intermediate code, which the driver compiles for any later GPU
record CudaArchitectures(List<Integer> binaryCapabilities, List<Integer> ptxCapabilities) {
  /// From nvcc's flags, such as `-gencode;arch=compute_86,code=sm_86`.
  static CudaArchitectures parse(String compilerFlags) {
    return new CudaArchitectures(
        findCapabilities(compilerFlags, "sm"), findCapabilities(compilerFlags, "compute"));
  }

  boolean supportsCapability(int capability) {
    return binaryCapabilities.stream()
            .anyMatch(compiledCapability ->
                compiledCapability / 10 == capability / 10 && compiledCapability <= capability)
        || ptxCapabilities.stream()
            .anyMatch(compiledCapability -> compiledCapability <= capability);
  }

  @Override
  public String toString() {
    return Stream.concat(binaryCapabilities.stream(), ptxCapabilities.stream())
        .distinct()
        .sorted()
        .map(compiledCapability -> String.valueOf(compiledCapability / 10.0))
        .collect(Collectors.joining(", "));
  }

  private static List<Integer> findCapabilities(String compilerFlags, String codePrefix) {
    return Pattern.compile("code=" + codePrefix + "_(\\d+)")
        .matcher(compilerFlags)
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .toList();
  }
}
