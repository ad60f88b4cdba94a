package org.lotuspick.onednn.internal;

import java.lang.foreign.MemorySegment;

/// A memory block. A buffer in the arena is live only from the first step that uses it to the last.
final class ArenaBuffer {
  /// The size of a cache line, in bytes.
  static final int ALIGNMENT = 64;

  private final long byteSize;

  /// In the arena, in bytes; assigned after all steps are known.
  long offset;

  private int firstUseStep = Integer.MAX_VALUE;
  private int lastUseStep = -1;
  private MemorySegment memory = MemorySegment.NULL;

  ArenaBuffer(long byteSize) {
    this.byteSize = Math.ceilDiv(byteSize, ALIGNMENT) * ALIGNMENT;
  }

  long getByteSize() {
    return byteSize;
  }

  MemorySegment getMemory() {
    return memory;
  }

  void setMemory(MemorySegment segment) {
    memory = segment;
  }

  void recordUse(int stepIndex) {
    firstUseStep = Math.min(firstUseStep, stepIndex);
    lastUseStep = Math.max(lastUseStep, stepIndex);
  }

  boolean overlapsLifetime(ArenaBuffer other) {
    return firstUseStep <= other.lastUseStep && other.firstUseStep <= lastUseStep;
  }
}
