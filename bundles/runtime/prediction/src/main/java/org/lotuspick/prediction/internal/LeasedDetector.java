package org.lotuspick.prediction.internal;

import java.util.List;
import java.util.function.Supplier;
import org.lotuspick.api.Progress;
import org.lotuspick.api.part.Lease;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.support.ReopenableLease;

/// A detector that holds its engine's lease while its session is open. After the engine's bundle
/// stops, the next detection call closes the session, and a later call reopens it.
record LeasedDetector(
    ReopenableLease<Detector> delegate,
    List<String> classNames,
    boolean hasMasks,
    int tileSize,
    Progress progress)
    implements Detector {
  /// Opens the first session.
  static Detector open(Supplier<Lease<Detector>> leaseSupplier) {
    ReopenableLease<Detector> delegate = new ReopenableLease<>(leaseSupplier);
    Detector initialDetector = delegate.get();
    return new LeasedDetector(
        delegate,
        initialDetector.classNames(),
        initialDetector.hasMasks(),
        initialDetector.tileSize(),
        Progress.SILENT);
  }

  @Override
  public Detector withProgress(Progress progress) {
    return new LeasedDetector(delegate, classNames, hasMasks, tileSize, progress);
  }

  @Override
  public List<Instance> detect(Image image) {
    return delegate.get().withProgress(progress).detect(image);
  }

  @Override
  public int getPreferredBatchSize() {
    return delegate.get().getPreferredBatchSize();
  }

  @Override
  public List<List<Instance>> detectBatch(List<Image> images) {
    return delegate.get().withProgress(progress).detectBatch(images);
  }

  @Override
  public void close() {
    delegate.close();
  }
}
