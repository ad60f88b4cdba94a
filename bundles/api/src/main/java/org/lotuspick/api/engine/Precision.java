package org.lotuspick.api.engine;

import java.util.Locale;

/// The floating-point format of a network. Variables, losses and decoding are always fp32.
public enum Precision {
  /// bf16 if the CPU or GPU has instructions for it, else fp32.
  AUTO,
  FP32,
  BF16;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
