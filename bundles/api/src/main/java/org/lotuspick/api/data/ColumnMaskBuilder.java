package org.lotuspick.api.data;

import java.util.BitSet;
import org.lotuspick.api.vision.Mask;

/// Builds a mask from the positions at which a column's value toggles, given in any order.
public final class ColumnMaskBuilder {
  private final IntPairList transitions = new IntPairList();

  /// Inverts the pixels of `column` from `row` down. Each column needs an even number of calls.
  public void togglePixel(int row, int column) {
    transitions.addPair(row, column);
  }

  /// Sweeps the rows from top to bottom.
  ///
  /// @throws IllegalArgumentException if the mask has too many runs
  public Mask build() {
    transitions.sort();
    Mask.Builder builder = new Mask.Builder();
    BitSet foregroundColumns = new BitSet();
    int runCount = 0;
    for (int i = 0; i + 1 < transitions.size(); i++) {
      foregroundColumns.flip(transitions.getSecond(i));
      for (int y = transitions.getFirst(i); y < transitions.getFirst(i + 1); y++) {
        for (int x = foregroundColumns.nextSetBit(0); x >= 0; ) {
          int endColumn = foregroundColumns.nextClearBit(x);
          builder.addRun(y, x, endColumn);
          if (++runCount > 4 * Region.MAX_VERTEX_COUNT) {
            throw Region.createRunLimitException();
          }
          x = foregroundColumns.nextSetBit(endColumn);
        }
      }
    }
    return builder.build();
  }
}
