package org.lotuspick.localizationevaluation;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.BadInputException;
import org.lotuspick.api.camera.DepthImage;
import org.lotuspick.api.data.Example;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.vision.Detector;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;
import org.lotuspick.evaluation.DetectionMatch;
import org.lotuspick.evaluation.DistanceBin;
import org.lotuspick.localization.DepthAlignment;
import org.lotuspick.localization.SourceFactory;
import org.lotuspick.support.Percentiles;

/// Counts true positives, false negatives and false positives by camera distance, for images in
/// RGB-D directories. The distance of an object is the median of its valid depth samples.
///
/// @param binEdges in meters, ascending; objects out of range or without valid depth are excluded
public record DistanceBinMetrics(SourceFactory sourceFactory, List<Double> binEdges) {

  /// Rejects `examples` whose dataset directory has no `depth/` subdirectory.
  public static void requireDepthImages(List<Example> examples) {
    for (Path directory : listRgbdDirectories(examples)) {
      if (!Files.isDirectory(directory.resolve("depth"))) {
        throw new BadInputException(
            directory
                + ": distance metrics require an RGB-D directory, such as 'synth' writes; it has no depth/");
      }
    }
  }

  /// Returns the non-empty bins, sorted by class and then by distance.
  public List<DistanceBin> countMatches(
      Detector detector, List<String> classes, List<Example> examples) throws InterruptedException {

    // The order ignores the counts, so bins of the same class and range are the same key.
    Map<DistanceBin, DistanceBin> bins =
        new TreeMap<>(
            Comparator.comparingInt((DistanceBin bin) -> classes.indexOf(bin.className()))
                .thenComparingDouble(DistanceBin::minDistance));
    DepthAlignment alignment = new DepthAlignment();
    for (Path directory : listRgbdDirectories(examples)) {
      RgbdFrames.forEachFrame(
          sourceFactory,
          directory,
          examples,
          (frame, example) -> {
            if (frame.depth() != null) {
              DepthImage depthImage =
                  alignment.align(frame.depth(), requireNonNull(frame.camera()));
              List<Instance> detections = detector.detect(frame.colour());
              for (DetectionMatch match :
                  DetectionMatch.matchDetections(example, classes, detections)) {
                int truePositives = match.isTruePositive() ? 1 : 0;
                addInstance(bins, match.label(), depthImage, truePositives, 1 - truePositives, 0);
                if (!match.isTruePositive()) {
                  addInstance(bins, match.detection(), depthImage, 0, 0, 1);
                }
              }
            }
          });
    }
    return List.copyOf(bins.values());
  }

  private void addInstance(
      Map<DistanceBin, DistanceBin> bins,
      @Nullable Instance instance,
      DepthImage depthImage,
      int truePositives,
      int falseNegatives,
      int falsePositives) {
    if (instance == null) {
      return;
    }
    double meters = computeMedianDepth(instance, depthImage);
    for (int i = 1; i < binEdges.size(); i++) {
      double min = binEdges.get(i - 1);
      double max = binEdges.get(i);
      if (meters >= min && meters < max) {
        var bin =
            new DistanceBin(
                instance.className(), min, max, truePositives, falseNegatives, falsePositives);
        bins.merge(bin, bin, DistanceBin::plus);
      }
    }
  }

  /// Returns meters, or NaN if `instance` has no valid depth sample.
  private static double computeMedianDepth(Instance instance, DepthImage depthImage) {
    Mask mask =
        instance.mask() != null
            ? instance.mask()
            : Region.of(instance.box())
                .toMask(depthImage.intrinsics().width(), depthImage.intrinsics().height());
    DoubleStream.Builder depthBuilder = DoubleStream.builder();
    mask.forEachRun((y, x1, x2) ->
        IntStream.range(x1, x2).forEach(x -> depthBuilder.add(depthImage.metres(x, y))));
    return Percentiles.computeMedian(depthBuilder.build().filter(meters -> meters > 0));
  }

  private static List<Path> listRgbdDirectories(List<Example> examples) {
    return examples.stream()
        .map(example -> RgbdFrames.normalizePath(example.image().resolveSibling("..")))
        .distinct()
        .toList();
  }
}
