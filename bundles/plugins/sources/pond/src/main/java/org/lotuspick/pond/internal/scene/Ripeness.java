package org.lotuspick.pond.internal.scene;

import java.util.List;

/// The ripeness stages of a pod, with its colors as `0xRRGGBB`.
public enum Ripeness {
  /// Small and elongated, with small seeds. Never labeled.
  UNRIPE(0x9cb848, 0xc8cc50, 0xb8a838, 0x8aa648),
  GREEN(0x74a644, 0x96c060, 0x78a83c, 0x8aa648),
  HALF_RIPE(0x8c9840, 0xaca858, 0x665a48, 0x98a04a),
  RIPE(0x6c4c30, 0x86643e, 0x2c2426, 0x968a4c);

  public static final List<Ripeness> LABELED_STAGES = List.of(GREEN, HALF_RIPE, RIPE);

  final int sideRgb;
  final int topRgb;
  final int seedRgb;
  final int stalkRgb;

  Ripeness(int sideRgb, int topRgb, int seedRgb, int stalkRgb) {
    this.sideRgb = sideRgb;
    this.topRgb = topRgb;
    this.seedRgb = seedRgb;
    this.stalkRgb = stalkRgb;
  }
}
