package org.lotuspick.model;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/// The fingerprints of the images that a model's weights were trained on, in any run.
///
/// @param fingerprints each of [#FINGERPRINT_BYTES] bytes
/// @param isComplete false if the weights were also trained on unknown images
public record TrainingImages(List<byte[]> fingerprints, boolean isComplete) {
  /// The name under which a model file and a run directory store [#toBytes].
  public static final String FILE_NAME = "training-images.bin";

  public static final int FINGERPRINT_BYTES = 64;

  /// For weights that were imported, or stored without fingerprints.
  public static final TrainingImages UNKNOWN = new TrainingImages(List.of(), false);

  /// For weights that are not trained yet.
  public static final TrainingImages NONE = new TrainingImages(List.of(), true);

  private static final byte VERSION = 2;
  private static final int HEADER_BYTES = 2;

  /// Whether it holds no information about any image.
  public boolean isUnknown() {
    return fingerprints.isEmpty() && !isComplete;
  }

  /// Returns a copy with `newFingerprints` added. Fingerprints are sorted and distinct, so
  /// fine-tuning on the same images adds nothing.
  public TrainingImages addFingerprints(List<byte[]> newFingerprints) {
    Set<byte[]> mergedFingerprints = new TreeSet<>(Arrays::compareUnsigned);
    mergedFingerprints.addAll(fingerprints);
    mergedFingerprints.addAll(newFingerprints);
    return new TrainingImages(List.copyOf(mergedFingerprints), isComplete);
  }

  /// A version byte, 1 or 0 for `isComplete`, and the fingerprints.
  public byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + FINGERPRINT_BYTES * fingerprints.size());
    bytes.put(VERSION).put((byte) (isComplete ? 1 : 0));
    fingerprints.forEach(bytes::put);
    return bytes.array();
  }

  /// The inverse of [#toBytes].
  ///
  /// @throws IllegalArgumentException if `bytes` is not an output of [#toBytes]
  public static TrainingImages fromBytes(byte[] bytes) {
    if (bytes.length % FINGERPRINT_BYTES != HEADER_BYTES || bytes[0] != VERSION) {
      throw new IllegalArgumentException(
          "%s (%d bytes) is corrupt, or not in format version %d"
              .formatted(FILE_NAME, bytes.length, VERSION));
    }
    List<byte[]> fingerprints = new ArrayList<>();
    for (int offset = HEADER_BYTES; offset < bytes.length; offset += FINGERPRINT_BYTES) {
      fingerprints.add(Arrays.copyOfRange(bytes, offset, offset + FINGERPRINT_BYTES));
    }
    return new TrainingImages(List.copyOf(fingerprints), bytes[1] == 1);
  }
}
