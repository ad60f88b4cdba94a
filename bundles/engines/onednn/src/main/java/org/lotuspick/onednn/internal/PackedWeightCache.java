package org.lotuspick.onednn.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.HostTensor;
import org.lotuspick.api.graph.Op;
import org.lotuspick.dnnl.ArgumentKind;
import org.lotuspick.dnnl.DnnlLibrary;
import org.lotuspick.dnnl.MemoryDescriptor;
import org.lotuspick.dnnl.Operation;
import org.lotuspick.dnnl.Primitive;

/// A compiled graph's weights, packed once for each layout that a primitive requests.
final class PackedWeightCache {
  private record WeightKey(int nodeIndex, TensorEncoding inputEncoding) {}

  private record PackedWeightKey(ConvWeights weights, MemoryDescriptor.Opaque layout) {}

  private final DnnlLibrary library;
  private final Arena arena = Arena.ofShared();
  private final Map<WeightKey, ConvWeights> weightsByNode = new HashMap<>();
  private final Map<ConvWeights, ConvWeights> pixelPairWeights = new HashMap<>();
  private final Map<PackedWeightKey, MemorySegment> packedWeights = new HashMap<>();

  PackedWeightCache(DnnlLibrary library) {
    this.library = library;
  }

  /// Without VNNI, pairs of products are summed in int16, which holds 2 · 255 · 63 but not 2 · 255
  /// · 127.
  ConvWeights getWeights(
      int nodeIndex, Op op, List<HostTensor> parameters, TensorEncoding inputEncoding) {
    return weightsByNode.computeIfAbsent(
        new WeightKey(nodeIndex, inputEncoding),
        _ -> {
          ConvWeights weights = ConvWeights.of(op, parameters);
          return inputEncoding.isQuantized()
              ? weights.quantize(inputEncoding, library.hasVnni() ? 127 : 63)
              : weights;
        });
  }

  ConvWeights getPixelPairWeights(ConvWeights weights) {
    return pixelPairWeights.computeIfAbsent(weights, ConvWeights::packPixelPairs);
  }

  MemorySegment getPackedWeights(
      ConvWeights weights, MemoryDescriptor sourceLayout, MemoryDescriptor.Opaque targetLayout) {
    return packedWeights.computeIfAbsent(
        new PackedWeightKey(weights, targetLayout),
        _ -> packWeights(weights.weights(), sourceLayout, targetLayout));
  }

  private MemorySegment packWeights(
      HostTensor weights, MemoryDescriptor sourceLayout, MemoryDescriptor.Opaque targetLayout) {
    MemorySegment target = arena.allocate(targetLayout.byteSize(), ArenaBuffer.ALIGNMENT);
    Map<ArgumentKind, MemoryDescriptor> layouts =
        Map.of(ArgumentKind.SOURCE, sourceLayout, ArgumentKind.DESTINATION, targetLayout);
    try (Arena temporaryArena = Arena.ofConfined();
        Primitive reorder = new Primitive(library, new Operation.Reorder(), layouts, List.of())) {
      MemorySegment source = temporaryArena.allocateFrom(ValueLayout.JAVA_FLOAT, weights.values());
      long scratchpadBytes = reorder.queryMemoryDescriptor(ArgumentKind.SCRATCHPAD).byteSize();
      MemorySegment scratchpad = temporaryArena.allocate(scratchpadBytes, ArenaBuffer.ALIGNMENT);
      reorder.bindArgument(ArgumentKind.SOURCE, source.address());
      reorder.bindArgument(ArgumentKind.DESTINATION, target.address());
      reorder.bindArgument(ArgumentKind.SCRATCHPAD, scratchpad.address());
      reorder.execute();
    }
    return target;
  }

  void close() {
    arena.close();
  }
}
