package org.lotuspick.evaluation;

import static org.lotuspick.imaging.ImageFingerprint.MAX_SUM_DIFFERENCE;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.Progress;
import org.lotuspick.api.data.Example;
import org.lotuspick.data.Fingerprints;
import org.lotuspick.imaging.ImageFingerprint;
import org.lotuspick.model.TrainingImages;

/// The number of evaluation images that are among the training images of a model.
///
/// @param count null if the model does not record its training images
/// @param complete false if some training images are unknown, so that `count` is a lower bound
public record TrainingOverlap(@Nullable Integer count, boolean complete) {
  public static final TrainingOverlap UNKNOWN = new TrainingOverlap(null, false);

  /// Adds the fingerprints of `examples` to `inheritedImages`, those of the initial weights.
  public static TrainingImages recordImages(
      TrainingImages inheritedImages, List<Example> examples, Progress progress) {
    return inheritedImages.addFingerprints(
        Fingerprints.computeFingerprints(examples, progress).stream()
            .map(orientations -> orientations.getFirst().toBytes())
            .toList());
  }

  public static TrainingOverlap measure(
      TrainingImages trainingImages, List<Example> examples, Progress progress) {
    if (trainingImages.isUnknown()) {
      return UNKNOWN;
    }
    NavigableMap<Integer, List<ImageFingerprint>> fingerprintsBySum =
        trainingImages.fingerprints().stream()
            .map(ImageFingerprint::new)
            .collect(
                Collectors.groupingBy(ImageFingerprint::getSum, TreeMap::new, Collectors.toList()));
    long count =
        Fingerprints.computeFingerprints(examples, progress).stream()
            .filter(orientations -> containsFingerprint(fingerprintsBySum, orientations))
            .count();
    return new TrainingOverlap((int) count, trainingImages.isComplete());
  }

  /// Returns a sentence to display with the metrics.
  public String formatDescription() {
    if (count == null) {
      return "The overlap with the training images is unknown, since they are not recorded.";
    }
    return "Training images among the scored images: %s.%s%s"
        .formatted(
            count,
            count > 0 ? " The scores are therefore too high." : "",
            complete ? "" : " The training images of its starting weights are not all known.");
  }

  private static boolean containsFingerprint(
      NavigableMap<Integer, List<ImageFingerprint>> fingerprintsBySum,
      List<ImageFingerprint> orientations) {
    int sum = orientations.getFirst().getSum();
    for (List<ImageFingerprint> candidates :
        fingerprintsBySum.subMap(sum - MAX_SUM_DIFFERENCE, sum + MAX_SUM_DIFFERENCE + 1).values()) {
      for (ImageFingerprint candidate : candidates) {
        for (ImageFingerprint orientation : orientations) {
          if (candidate.matches(orientation)) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
