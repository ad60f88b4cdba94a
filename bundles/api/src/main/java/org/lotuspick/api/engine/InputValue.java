package org.lotuspick.api.engine;

import java.util.List;
import org.lotuspick.api.vision.Image;
import org.osgi.annotation.versioning.ProviderType;

/// A value for a graph's input.
public sealed interface InputValue
    permits HostTensor, InputValue.ImageBatch, InputValue.DeviceTensor {
  /// Images of equal size, passed to the graph as batch x 3 x height x width, from 0 to 1.
  record ImageBatch(List<Image> images) implements InputValue {}

  /// A tensor that is already in the engine's memory.
  @ProviderType
  non-sealed interface DeviceTensor extends InputValue {}
}
