package org.lotuspick.api.data;

import java.util.Arrays;

/// A growable list of int pairs, each packed into a long for fast sorting.
final class IntPairList {
  private long[] packedPairs = new long[96];
  private int size;

  void addPair(int firstValue, int secondValue) {
    if (size == packedPairs.length) {
      packedPairs = Arrays.copyOf(packedPairs, 2 * size);
    }
    packedPairs[size++] = ((long) firstValue << 32) + ((long) secondValue - Integer.MIN_VALUE);
  }

  /// Sorts the pairs lexicographically.
  void sort() {
    Arrays.sort(packedPairs, 0, size);
  }

  int size() {
    return size;
  }

  int getFirst(int index) {
    return (int) (packedPairs[index] >> 32);
  }

  int getSecond(int index) {
    return (int) packedPairs[index] + Integer.MIN_VALUE;
  }
}
