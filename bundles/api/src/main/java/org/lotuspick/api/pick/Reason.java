package org.lotuspick.api.pick;

import java.util.Locale;

/// Why a fruit has no measured grasp position. `docs/picking.md` lists the keys.
public enum Reason {
  /// The frame has no depth image.
  NO_DEPTH,
  /// Too few of the fruit's pixels have valid depth.
  NO_FRUIT_DEPTH,
  /// The depth estimator found no valid depth sample on the stalk.
  NO_STALK_DEPTH,
  /// The grasp point of earlier frames is occluded in this one.
  OCCLUDED,
  /// The position is outside the working range.
  OUT_OF_RANGE,
  /// The position is too far from the fruit's center to be on its stalk.
  FAR_FROM_FRUIT,
  /// The position is inside a fruit.
  INSIDE_FRUIT,
  /// The stalk's depth samples do not connect the position to the fruit.
  DEPTH_DISCONTINUITY,
  /// The stalk's mask is too inconsistent for its confidence; it may merge two stalks.
  AMBIGUOUS_STALK,
  /// The fruit was not paired with a stalk.
  NO_STALK,
  /// The locator found no grasp point on the fruit's stalk.
  NO_GRASP_POINT;

  /// The key in JSON and tables, such as `no-stalk-depth`.
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
