package org.lotuspick.api.vision;

import java.util.List;
import org.lotuspick.api.Progress;
import org.osgi.annotation.versioning.ProviderType;

/// An object detector: a trained model that is loaded for inference. Not thread-safe.
@ProviderType
public interface Detector extends AutoCloseable {
  /// The class names, in the model's index order.
  List<String> classNames();

  /// Whether its instances have masks.
  boolean hasMasks();

  /// The size of the tiles into which it splits a larger image, in that image's pixels; 0 if tiling
  /// is disabled.
  default int tileSize() {
    return 0;
  }

  /// Returns this detector, reporting to `progress` within an image that takes many steps. Closing
  /// either closes both.
  default Detector withProgress(Progress progress) {
    return this;
  }

  /// Returns the instances in `image`, in descending order of score.
  ///
  /// @throws java.util.concurrent.CancellationException if the thread is interrupted between steps
  List<Instance> detect(Image image);

  /// The batch size for [#detectBatch] that gives the best throughput.
  default int getPreferredBatchSize() {
    return 1;
  }

  /// The result of [#detect] for each image.
  default List<List<Instance>> detectBatch(List<Image> images) {
    return images.stream().map(this::detect).toList();
  }

  @Override
  void close();
}
