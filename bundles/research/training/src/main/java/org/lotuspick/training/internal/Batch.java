package org.lotuspick.training.internal;

import java.util.List;
import java.util.Map;
import org.lotuspick.api.engine.InputValue;
import org.lotuspick.recipe.LossIoNames;

/// The inputs of one micro-batch for a training graph; see [LossIoNames].
public record Batch(int imageCount, Map<String, InputValue> inputs) {
  static int countImages(List<Batch> batches) {
    return batches.stream().mapToInt(Batch::imageCount).sum();
  }
}
