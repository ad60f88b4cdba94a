package org.lotuspick.prediction;

import java.util.Locale;

/// The phases from a decoded image to instances, in execution order.
public enum InferencePhase {
  LETTERBOX,
  /// Up to the decoded candidates.
  NETWORK,
  SUPPRESSION,
  PROTOTYPES,
  MASKS;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
