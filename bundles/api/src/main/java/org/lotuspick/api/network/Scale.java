package org.lotuspick.api.network;

/// The width and depth multipliers of a network.
///
/// @param maxChannels the limit on a channel count before it is multiplied by `width`
public record Scale(double width, double depth, int maxChannels) {
  /// A scale without a limit on channel counts.
  public Scale(double width, double depth) {
    this(width, depth, Integer.MAX_VALUE);
  }

  /// Limits `baseChannelCount`, multiplies it by `width`, and rounds up to a multiple of 8.
  public int channels(int baseChannelCount) {
    return 8 * (int) Math.ceil(Math.min(baseChannelCount, maxChannels) * width / 8);
  }

  /// Multiplies `baseRepeatCount` by `depth`, and rounds; at least 1.
  public int scaleRepeats(int baseRepeatCount) {
    return Math.max(1, (int) Math.round(baseRepeatCount * depth));
  }
}
