package org.lotuspick.support.geometry;

import java.util.List;

/// The thresholds between small, medium and large objects, as fractions of the image area.
///
/// @param minMediumFraction the minimum area fraction of a medium object
/// @param minLargeFraction the minimum area fraction of a large object
public record ObjectSizeThresholds(double minMediumFraction, double minLargeFraction) {
  /// The bin names, in ascending order of size.
  public static final List<String> BIN_NAMES = List.of("small", "medium", "large");

  /// MLP-YOLOv5's thresholds.
  public static final ObjectSizeThresholds BOXES = new ObjectSizeThresholds(0.0058, 0.04);

  /// LPSS-YOLOv5's thresholds.
  public static final ObjectSizeThresholds MASKS = new ObjectSizeThresholds(0.025, 0.125);

  /// The bin name for an object that covers `areaFraction` of its image.
  public String findBinName(double areaFraction) {
    return BIN_NAMES.get(
        areaFraction < minMediumFraction ? 0 : areaFraction < minLargeFraction ? 1 : 2);
  }
}
