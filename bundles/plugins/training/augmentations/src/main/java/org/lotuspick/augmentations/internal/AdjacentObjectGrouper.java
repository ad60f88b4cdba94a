package org.lotuspick.augmentations.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.lotuspick.api.data.Label;
import org.lotuspick.api.data.Region;
import org.lotuspick.api.data.Sample;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Image;
import org.lotuspick.api.vision.Mask;

/// Groups adjacent objects, such as a fruit and its stalk.
final class AdjacentObjectGrouper {
  private AdjacentObjectGrouper() {}

  /// Returns the label at `seedIndex` and all connected to it by gaps of at most `maxGap` pixels.
  static List<Label> findGroup(Sample sample, int seedIndex, int maxGap) {
    List<Label> remainingLabels = new ArrayList<>(sample.labels());
    List<Label> group = new ArrayList<>(List.of(remainingLabels.remove(seedIndex)));
    for (int i = 0; i < group.size(); i++) {
      Mask dilatedMask = rasterizeLabel(group.get(i), sample.image()).dilate(maxGap + 1);
      Box bounds = dilatedMask.computeBounds();
      Map<Boolean, List<Label>> labelsByAdjacency =
          remainingLabels.stream()
              .collect(
                  Collectors.partitioningBy(otherLabel ->
                      otherLabel.box().intersection(bounds) > 0
                          && rasterizeLabel(otherLabel, sample.image())
                                  .computeIntersectionArea(dilatedMask)
                              > 0));
      group.addAll(requireNonNull(labelsByAdjacency.get(true)));
      remainingLabels = requireNonNull(labelsByAdjacency.get(false));
    }
    return group;
  }

  /// Returns the mask of `label`: its polygon, or its bounding box if it has none.
  static Mask rasterizeLabel(Label label, Image image) {
    Region region = label.region();
    return (region == null ? Region.of(label.box()) : region).toMask(image.width(), image.height());
  }
}
