package org.lotuspick.pytorchimport.internal;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.lotuspick.api.engine.HostTensor;

/// Reads a PyTorch `state_dict`: a dict of named tensors.
final class StateDict {
  private static final Map<String, String> BATCH_NORM_NAMES =
      Map.of("weight", "scale", "bias", "shift", "running_mean", "mean", "running_var", "variance");

  private StateDict() {}

  /// The tensors of `root`, with batch norm's renamed; empty if it is not a dict of tensors.
  static Map<String, HostTensor> read(TorchFile file, @Nullable Object root) throws IOException {
    Map<?, ?> dict = root instanceof Map<?, ?> map ? map : Map.of();
    Map<String, HostTensor> tensors = new TreeMap<>();
    for (Map.Entry<?, ?> entry : dict.entrySet()) {
      String name = String.valueOf(entry.getKey());
      String modulePrefix = name.substring(0, name.lastIndexOf('.') + 1);
      String attributeName = name.substring(modulePrefix.length());
      if (entry.getValue() instanceof PickleObjectStub tensor
          && tensor.qualifiedName.startsWith("torch._utils._rebuild")
          && !attributeName.equals("num_batches_tracked")) {
        tensors.put(
            dict.containsKey(modulePrefix + "running_mean")
                ? modulePrefix + BATCH_NORM_NAMES.getOrDefault(attributeName, attributeName)
                : name,
            file.readTensor(tensor));
      }
    }
    return tensors;
  }
}
