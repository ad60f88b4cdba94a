package org.lotuspick.evaluation;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.vision.Box;
import org.lotuspick.api.vision.Instance;
import org.lotuspick.api.vision.Mask;

/// A detected instance in the representation used for evaluation.
///
/// @param maskGeometry null if the detection has no mask
record ScoredDetection(
    String className, double score, Box box, @Nullable IouGeometry maskGeometry) {
  static ScoredDetection of(Instance instance) {
    Mask mask = instance.mask();
    return new ScoredDetection(
        instance.className(),
        instance.score(),
        instance.box(),
        mask == null ? null : IouGeometry.of(mask));
  }

  Instance toInstance() {
    return new Instance(
        className, score, box, maskGeometry == null ? null : maskGeometry.getMask());
  }

  IouGeometry getMaskOrEmpty() {
    return maskGeometry == null ? IouGeometry.of(Mask.computeUnion(List.of())) : maskGeometry;
  }
}
