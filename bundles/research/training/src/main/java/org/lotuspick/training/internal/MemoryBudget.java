package org.lotuspick.training.internal;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Optional;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.InsufficientMemoryException;
import org.lotuspick.api.engine.Gpu;
import org.lotuspick.api.engine.Precision;
import org.lotuspick.api.graph.Graph;
import org.lotuspick.api.graph.Op;
import org.lotuspick.api.graph.ShapeInference;
import org.lotuspick.model.GraphOptimizer;
import org.lotuspick.model.InferenceIoNames;
import org.lotuspick.recipe.TrainableModel;

/// Splits a batch into micro-batches whose activations fit in a device's memory. The split depends
/// on the total memory, not the free memory, so that a run is reproducible.
///
/// @param gpu empty for the CPU
record MemoryBudget(Optional<Gpu> gpu, Precision precision) {
  private static final double BYTES_PER_GB = 1e9;

  /// The rest is for activation gradients, cuDNN's workspace, the CUDA context and the display.
  private static final double GPU_MEMORY_FRACTION = 0.7;

  /// The rest is for the Java heap, with its cached images, and for other processes.
  private static final double CPU_MEMORY_FRACTION = 0.5;

  /// The size of the batch's equally sized micro-batches.
  ///
  /// @throws BadInputException if a micro-batch exceeds the host's memory, in which case the
  ///   operating system would kill the process without a message
  int chooseMicroBatchSize(TrainingGraphs graphs, int imageCount) {
    TrainableModel network = graphs.getNetwork();
    double fp32Gb = countActivationElements(network) * Float.BYTES / BYTES_PER_GB;
    double imageGb = precision == Precision.BF16 ? fp32Gb / 2 : fp32Gb;
    // These memory sizes respect a container's limit.
    var operatingSystem = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    double defaultGb =
        gpu.map(device -> GPU_MEMORY_FRACTION * device.memoryBytes())
                .orElse(CPU_MEMORY_FRACTION * operatingSystem.getTotalMemorySize())
            / BYTES_PER_GB;
    // An explicit limit assumes fp32, so that every device splits the batch identically.
    double limitGb = network.config().memoryGb();
    double maxImageCount = limitGb > 0 ? limitGb / fp32Gb : defaultGb / imageGb;
    int batchSize = network.config().batchSize();
    int microBatchCount =
        Math.ceilDiv(batchSize, Math.clamp((long) maxImageCount, 1, graphs.getMaxBatchSize()));
    int microBatchSize = Math.min(imageCount, Math.ceilDiv(batchSize, microBatchCount));

    double totalMemoryGb =
        (operatingSystem.getTotalMemorySize() + operatingSystem.getTotalSwapSpaceSize())
            / BYTES_PER_GB;
    if (gpu.isEmpty() && microBatchSize * imageGb > totalMemoryGb) {
      throw new InsufficientMemoryException(
          ("a micro-batch of %d images needs %.1f GB of memory, but the total is %.1f GB; start a run with a lower --batch or --size,"
                  + " or accumulate gradients over smaller micro-batches with --set train.memory-gb=%.1f")
              .formatted(
                  microBatchSize, microBatchSize * imageGb, totalMemoryGb, totalMemoryGb / 2));
    }
    return microBatchSize;
  }

  /// For one image with dense feature maps, the upper bound for sparse tiles.
  private static long countActivationElements(TrainableModel network) {
    Graph graph = GraphOptimizer.fuseUpsampling(network.inferenceGraph());
    List<List<Integer>> shapes = InferenceIoNames.inferShapes(graph, network.metadata().size());
    return graph.findDownstreamNodes(Op.Input.class::isInstance).stream()
        .mapToObj(shapes::get)
        .filter(shape -> shape.size() == 4)
        .mapToLong(ShapeInference::countElements)
        .sum();
  }
}
