package org.lotuspick.data;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.imaging.ImageFingerprint;
import org.lotuspick.support.Concurrency;

/// Computes the fingerprints of a dataset's images, on all the threads that the process may use.
public final class Fingerprints {
  private Fingerprints() {}

  /// The result of [ImageFingerprint#readOrientations] for each example, in their order.
  public static List<List<ImageFingerprint>> computeFingerprints(
      List<Example> examples, Progress progress) {
    int threadCount = Concurrency.getThreadCount();
    ExecutorService executor = Executors.newFixedThreadPool(threadCount);
    try {
      List<Future<List<ImageFingerprint>>> tasks =
          examples.stream()
              .map(example ->
                  executor.submit(() -> ImageFingerprint.readOrientations(example.image())))
              .toList();
      List<List<ImageFingerprint>> fingerprints = new ArrayList<>();
      for (Future<List<ImageFingerprint>> task : tasks) {
        fingerprints.add(Concurrency.awaitFuture(task, "fingerprinting"));
        progress.advance("fingerprinting images", fingerprints.size(), tasks.size(), "");
      }
      return fingerprints;
    } finally {
      executor.shutdownNow();
    }
  }
}
