package org.lotuspick.torch.internal;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.lotuspick.api.DeviceUnavailableException;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.support.CpuInfo;

/// The dtype and memory format that a session computes in.
record ExecutionConfig(boolean bf16, boolean channelsLast, boolean cuda) {
  private static final int MIN_BF16_CAPABILITY = 80;
  private static final int MAX_NARROW_CHANNEL_COUNT = 256;

  /// @param capability such as 87 for 8.7
  static ExecutionConfig forGpu(Precision requestedPrecision, int capability) {
    boolean hasNativeBf16 = capability >= MIN_BF16_CAPABILITY;
    return new ExecutionConfig(
        shouldUseBf16(requestedPrecision, hasNativeBf16, "GPU"), hasNativeBf16, true);
  }

  /// Emulated bf16 is up to 11 times slower than fp32, and libtorch's own check accepts emulation,
  /// so the CPU feature flags decide.
  static ExecutionConfig forCpu(Precision requestedPrecision) {
    // oneDNN's environment variable that limits the instruction set.
    Set<String> cpuFlags =
        "AVX2".equals(System.getenv("ONEDNN_MAX_CPU_ISA"))
            ? Set.of()
            : CpuInfo.readCurrent().instructionSets();
    return new ExecutionConfig(
        shouldUseBf16(requestedPrecision, cpuFlags.contains("avx512_bf16"), "CPU"),
        cpuFlags.contains("avx512f"),
        false);
  }

  /// Without AVX-512, channels-last avoids reorders in a narrow network, but slows a wide network's
  /// convolutions by more than it saves.
  ExecutionConfig adaptToGraph(Graph graph) {
    List<List<Integer>> shapes = graph.inferShapes(Map.of());
    boolean isNarrowNetwork =
        graph.nodes().stream()
            .filter(node -> node.op() instanceof Op.Conv)
            .allMatch(
                node -> shapes.get(node.inputs().get(1)).getFirst() <= MAX_NARROW_CHANNEL_COUNT);
    return new ExecutionConfig(bf16, channelsLast || (isNarrowNetwork && !cuda), cuda);
  }

  private static boolean shouldUseBf16(
      Precision requestedPrecision, boolean hasNativeBf16, String deviceType) {
    if (requestedPrecision == Precision.BF16 && !hasNativeBf16) {
      throw new DeviceUnavailableException(
          "this %s has no bf16 instructions; use --precision fp32".formatted(deviceType));
    }
    return hasNativeBf16 && requestedPrecision != Precision.FP32;
  }
}
